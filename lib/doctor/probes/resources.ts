import { CloudFormationClient, ListStackResourcesCommand } from '@aws-sdk/client-cloudformation';
import { readPages } from '../../aws/paging';
import { needAll, type LiveDeployment } from './probe';

export interface OwnResource {
  /** The logical id, from the construct's own part on, such as `ComparatorLogs1A2B3C4D`. */
  readonly id: string;
  readonly name: string;
}

/** The construct's resources of one type. */
export async function ownResources({ home, stack, outputs }: LiveDeployment, type: string): Promise<OwnResource[]> {
  const resources = needAll(
    await readPages(home, 'cloudformation:ListStackResources', async (NextToken, options) => {
      const command = new ListStackResourcesCommand({ StackName: stack, NextToken });
      const page = await home.client(CloudFormationClient).send(command, options);
      return [page.StackResourceSummaries, page.NextToken];
    }),
  );
  // In a user's own stack, the construct's logical ids all start with its path.
  const known = resources.find(({ PhysicalResourceId }) => PhysicalResourceId === outputs.TestAlarmName);
  const prefix = known?.LogicalResourceId?.replace(/OnlyATest\w*$/, '') ?? '';
  return resources.flatMap(({ ResourceType, LogicalResourceId: id = '', PhysicalResourceId: name }) =>
    ResourceType === type && id.startsWith(prefix) && name !== undefined ? { id: id.slice(prefix.length), name } : [],
  );
}
