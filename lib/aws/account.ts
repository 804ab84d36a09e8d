import { DescribeRegionsCommand, EC2Client } from '@aws-sdk/client-ec2';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { UserError } from '../model/errors';
import { partitionOf } from '../model/partition';
import type { Failure, Read } from '../model/read';
import { fatalError } from './failures';
import type { Session } from './session';

/** For a failure that leaves nothing to report. */
export function cannotScan(failure: Failure, otherwise: string): UserError {
  const { kind, reason } = failure;
  const signIn = 'Sign in (for example with `aws sso login`), or set AWS_PROFILE or AWS_ACCESS_KEY_ID.';
  if (kind === 'rejected') return new UserError(`Cannot scan: the AWS credentials are not valid. ${signIn}`);
  return fatalError(failure, `Cannot scan: ${reason}. ${kind === 'credentials' ? signIn : otherwise}`);
}

/** A disabled region rejects good credentials just as it does bad ones. A region that is always on tells them apart. */
async function askAnywhere<T>(region: string, ask: (region: string) => Promise<Read<T>>): Promise<Read<T>> {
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

export async function readEnabledRegions(session: Session, nearRegion: string): Promise<string[]> {
  const read = await askAnywhere(nearRegion, (region) => {
    const api = session.inRegion(region);
    return api.call('ec2:DescribeRegions', (options) =>
      api.client(EC2Client).send(new DescribeRegionsCommand({}), options),
    );
  });
  if (!read.ok) throw cannotScan(read, 'Scanning all regions needs that call; otherwise list the regions by name.');
  return (read.value.Regions ?? []).flatMap(({ RegionName }) => RegionName ?? []).sort();
}
