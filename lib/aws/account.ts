import { DescribeRegionsCommand, EC2Client } from '@aws-sdk/client-ec2';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { UserError } from '../model/errors';
import { partitionOf } from '../model/partition';
import { ok, type Failure, type Read } from '../model/read';
import { openClient } from './client';
import { fatalError } from './failures';
import { currentRegion } from './profile';
import type { Session, SignIn } from './session';

/** For a failure that leaves nothing to report. */
export function cannotScan(
  failure: Failure,
  otherwise = 'Check the network, the region and AWS_ENDPOINT_URL.',
): UserError {
  const { kind, reason } = failure;
  const signIn = 'Sign in (for example with `aws sso login`), or set AWS_PROFILE or AWS_ACCESS_KEY_ID.';
  if (kind === 'rejected') return new UserError(`Cannot scan: the AWS credentials are not valid. ${signIn}`);
  return fatalError(failure, `Cannot scan: ${reason}. ${kind === 'credentials' ? signIn : otherwise}`);
}

/** Where to make the calls that belong to no region. */
export async function nearRegionOf(regions: readonly string[] | 'all'): Promise<string> {
  return (regions === 'all' ? undefined : regions[0]) ?? (await currentRegion().catch(() => 'us-east-1'));
}

/** The standard credential chain, for several sessions to share, so that SSO or a credential process runs once. */
export function callerSignIn(region: string): SignIn {
  return { credentials: openClient(STSClient, { region }).config.credentials };
}

/** A disabled region rejects good credentials just as it does bad ones. A region that is always on tells them apart. */
export async function askAnywhere<T>(region: string, ask: (region: string) => Promise<Read<T>>): Promise<Read<T>> {
  const read = await ask(region);
  const { homeRegion } = partitionOf(region);
  return !read.ok && read.kind === 'rejected' && region !== homeRegion ? ask(homeRegion) : read;
}

export function readAccountId(session: Session, nearRegion: string): Promise<Read<string | undefined>> {
  return askAnywhere(nearRegion, (region) => {
    const api = session.inRegion(region);
    return api.call('sts:GetCallerIdentity', async (options) => {
      const identity = await api.client(STSClient).send(new GetCallerIdentityCommand({}), options);
      return identity.Account;
    });
  });
}

export async function readEnabledRegions(session: Session, nearRegion: string): Promise<Read<string[]>> {
  const read = await askAnywhere(nearRegion, (region) => {
    const api = session.inRegion(region);
    return api.call('ec2:DescribeRegions', (options) =>
      api.client(EC2Client).send(new DescribeRegionsCommand({}), options),
    );
  });
  return read.ok ? ok((read.value.Regions ?? []).flatMap(({ RegionName }) => RegionName ?? []).sort()) : read;
}
