/** The way to a deployment's snoozes. */
import { failureOf } from '../../aws/failures';
import { currentRegion, useProfile } from '../../aws/profile';
import type { RegionApi } from '../../aws/session';
import { oneRegionFix } from '../../config/names';
import { cannot, findDeployment, type Deployment } from '../../doctor/deployment';
import { unique } from '../../model/collections';
import { messageOf, UserError } from '../../model/errors';
import { openTable, type Table } from '../../watch/store/table';
import { refuseBad } from '../refuse';
import { withSession } from '../stack-session';
import { showProgress } from '../terminal';

const ALLOW_IT = 'Check your permissions: docs/snoozes.md has the policy.';
const IF_NONE = 'Only a deployment stores snoozes. Without one, put them in patchwatch.yaml.';

export interface DeploymentFlags {
  readonly stack?: string;
  readonly stackRegion?: string;
  readonly profile?: string;
}

export interface Snoozable extends Deployment {
  readonly home: RegionApi;
  readonly table: Table;
}

/** A table whose failures name the action and the fix. What it says of an item passes unchanged. */
function explained(table: Table): Table {
  const explain = (action: string, what: string) => (error: unknown) => {
    throw error instanceof Error && '$metadata' in error ? cannot(what, failureOf(action, error), ALLOW_IT) : error;
  };
  return {
    read: <T>(key: string) => table.read<T>(key).catch(explain('dynamodb:GetItem', "read the deployment's table")),
    write: (...args) => table.write(...args).catch(explain('dynamodb:PutItem', 'store the change')),
  };
}

/**
 * `looksAt` is a --region that chooses findings. People who know `doctor` may mean the stack's region by it, so a single
 * one is tried after the current region. It limits the findings either way.
 */
async function regionsToTry({ stackRegion, profile }: DeploymentFlags, looksAt: readonly string[]): Promise<string[]> {
  refuseBad('--stack-region', stackRegion, oneRegionFix);
  if (stackRegion !== undefined) return [stackRegion];
  await useProfile(profile);
  const current = await currentRegion().catch(() => []);
  const named = looksAt.length === 1 ? looksAt.filter((region) => oneRegionFix(region) === undefined) : [];
  return unique([current, named].flat());
}

export async function withDeployment<T>(
  flags: DeploymentFlags,
  looksAt: readonly string[] | undefined,
  work: (deployment: Snoozable) => Promise<T>,
): Promise<T> {
  let problem = 'No AWS region is set. Pass --stack-region, set AWS_REGION, or give your AWS profile a region.';
  for (const region of await regionsToTry(flags, looksAt ?? [])) {
    try {
      return await withSession({ profile: flags.profile, region }, async (session) => {
        showProgress('Finding the stack…');
        const home = session.inRegion(region);
        const deployment = await findDeployment(home, flags.stack, IF_NONE);
        return work({ ...deployment, home, table: explained(openTable(deployment.outputs.TableName)) });
      });
    } catch (error) {
      if (!messageOf(error).endsWith(IF_NONE)) throw error;
      problem = messageOf(error).replace('--region', '--stack-region');
    }
  }
  throw new UserError(problem);
}
