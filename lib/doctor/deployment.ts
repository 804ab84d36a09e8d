import { CloudFormationClient, DescribeStacksCommand, type Stack } from '@aws-sdk/client-cloudformation';
import { fatalError } from '../aws/failures';
import { readPages } from '../aws/paging';
import type { RegionApi } from '../aws/session';
import { parseArn } from '../model/arn';
import { OUTPUTS, type DeploymentSummary } from '../model/deployment';
import { UserError } from '../model/errors';
import type { Failure } from '../model/read';

/** A deployed PatchWatch, as its stack's outputs describe it. */
export interface Deployment {
  readonly stack: string;
  readonly status: string;
  readonly createdAt?: string;
  readonly partition: string;
  readonly account: string;
  readonly region: string;
  readonly outputs: Readonly<Record<keyof typeof OUTPUTS, string>>;
  readonly summary: DeploymentSummary;
}

/** For a failure that leaves nothing to report. */
export function cannot(what: string, cause: Failure, otherwise: string): UserError {
  const fixes: Partial<Record<Failure['kind'], string>> = {
    credentials: 'Sign in (for example with `aws sso login`), or pass --profile.',
    rejected: 'Check the region and the credentials.',
    transient: 'Check the network, the region and AWS_ENDPOINT_URL.',
  };
  return fatalError(cause, `Cannot ${what}: ${cause.reason}. ${fixes[cause.kind] ?? otherwise}`);
}

function valuesOf({ Outputs = [] }: Stack, description: string): string[] {
  return Outputs.flatMap(({ Description, OutputValue = '' }) => (Description === description ? OutputValue : []));
}

function deploymentOf(found: Stack): Deployment {
  const { StackName: stack = '', StackId = '', StackStatus: status = '' } = found;
  if (valuesOf(found, OUTPUTS.Summary).length > 1) {
    throw new UserError(`The stack ${stack} holds more than one PatchWatch. Keep one: it can watch the whole account.`);
  }
  const entries = Object.entries(OUTPUTS).map(
    ([name, description]) => [name, valuesOf(found, description)[0]] as const,
  );
  const outputs = Object.fromEntries(entries) as Deployment['outputs'];
  const summary = JSON.parse(outputs.Summary) as { schemaVersion?: number };
  if (summary.schemaVersion !== 1 || entries.some(([, value]) => value === undefined)) {
    throw new UserError(`The stack ${stack} is from another version of patchwatch. Use that one, or deploy this one.`);
  }
  const { partition = '', region = '', account = '' } = parseArn(StackId);
  const createdAt = found.CreationTime?.toISOString();
  return { stack, status, createdAt, partition, account, region, outputs, summary: summary as DeploymentSummary };
}

/** Goes by the outputs' descriptions, since the construct may be in a stack of any name. */
export async function findDeployment(
  api: RegionApi,
  StackName: string | undefined,
  ifNone: string,
): Promise<Deployment> {
  const { region } = api;
  if (StackName?.trim() === '') throw new UserError("--stack is empty. Give a stack's name, or leave the option out.");
  const { items, failure } = await readPages(api, 'cloudformation:DescribeStacks', async (NextToken, options) => {
    const command = new DescribeStacksCommand({ StackName, NextToken });
    const page = await api.client(CloudFormationClient).send(command, options);
    return [page.Stacks, page.NextToken];
  });
  if (StackName !== undefined && failure?.code === 'ValidationError') {
    throw new UserError(
      `There is no stack "${StackName}" in ${region}. Check the name, --region and --profile. ${ifNone}`,
    );
  }
  if (failure) {
    const narrower = StackName === undefined ? ', or pass --stack if you may read only that one' : '';
    throw cannot('find the stack', failure, `Allow that action${narrower}.`);
  }
  const [first, ...others] = items.filter((stack) => valuesOf(stack, OUTPUTS.Summary).length > 0);
  if (!first) {
    const problem =
      StackName === undefined
        ? `No stack in ${region} holds a PatchWatch. Check --region and --profile.`
        : `The stack ${StackName} (${items[0]?.StackStatus ?? 'unknown'}) has no PatchWatch outputs.`;
    throw new UserError(`${problem} ${ifNone}`);
  }
  if (others.length > 0) {
    const names = [first, ...others].map((stack) => stack.StackName).join(', ');
    throw new UserError(`Several stacks in ${region} hold a PatchWatch: ${names}. Choose one with --stack.`);
  }
  return deploymentOf(first);
}
