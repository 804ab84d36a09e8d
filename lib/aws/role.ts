/** The credentials of a role in another account. */
import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import type { AwsCredentialIdentity } from '@smithy/types';
import { partitionOf } from '../model/partition';
import { ok, type Failure, type Read } from '../model/read';
import { askAnywhere } from './account';
import { notFromAws } from './bad-reply';
import type { Session, SignIn } from './session';

/** Every later region is opt-in, and STS answers there only for accounts that have enabled it. */
const ON_BY_DEFAULT =
  /^(us-(east|west)-[12]|ca-central-1|sa-east-1|eu-(west-[123]|central-1|north-1)|ap-(south-1|southeast-[12]|northeast-[123]))$/;
/** The share of their life after which credentials are renewed. */
const RENEW_AT = 0.9;

export interface Role {
  readonly account: string;
  /** Perhaps after its path. */
  readonly name: string;
  /** What the account's CloudTrail shows as the caller. */
  readonly sessionName: string;
}

export interface AssumedRole extends SignIn {
  /** Why a call was lost, if the credentials failed and could not be renewed. */
  readonly lapse: () => Failure | undefined;
}

interface Lease {
  readonly credentials: AwsCredentialIdentity;
  readonly renewAt: number;
  worked?: boolean;
  /** The one attempt to replace it. */
  renewal?: Promise<void>;
}

function lease(caller: Session, nearRegion: string, { account, name, sessionName }: Role): Promise<Read<Lease>> {
  const partition = partitionOf(nearRegion);
  const input = { RoleArn: `arn:${partition.name}:iam::${account}:role/${name}`, RoleSessionName: sessionName };
  return askAnywhere(ON_BY_DEFAULT.test(nearRegion) ? nearRegion : partition.homeRegion, (region) => {
    const api = caller.inRegion(region);
    return api.call('sts:AssumeRole', async (options) => {
      const { Credentials: given } = await api.client(STSClient).send(new AssumeRoleCommand(input), options);
      const { AccessKeyId: accessKeyId, SecretAccessKey: secretAccessKey, SessionToken: sessionToken } = given ?? {};
      if (!accessKeyId || !secretAccessKey) throw notFromAws();
      const life = (given?.Expiration?.getTime() ?? 0) - Date.now();
      return {
        credentials: { accessKeyId, secretAccessKey, sessionToken },
        // Where this machine's clock is ahead, only AWS can say when they have expired.
        renewAt: life > 0 ? Date.now() + life * RENEW_AT : Infinity,
      };
    });
  });
}

/** Assumes a role once, and again when its credentials run out. `caller` must stay open for as long as they are used. */
export async function assumeRole(caller: Session, nearRegion: string, role: Role): Promise<Read<AssumedRole>> {
  const first = await lease(caller, nearRegion, role);
  if (!first.ok) return first;
  let held = first.value;

  const renew = (): Promise<void> =>
    (held.renewal ??= lease(caller, nearRegion, role).then((next) => {
      if (next.ok) held = next.value;
    }));
  const provide = async (): Promise<AwsCredentialIdentity> => {
    if (held.worked && Date.now() >= held.renewAt) await renew();
    return held.credentials;
  };
  let lapse: Failure | undefined;
  async function renewing<T>(send: () => Promise<Read<T>>): Promise<Read<T>> {
    const used = held;
    const read = await send();
    if (read.ok) held.worked = true;
    if (read.ok || read.kind !== 'credentials') return read;
    // Credentials that never worked have not run out, and new ones would fare no better.
    if (held === used && held.worked) await renew();
    return held === used ? (lapse = read) : renewing(send);
  }
  // The SDK's own cache would keep them for ever, or else ask for new ones at each call of their last five minutes.
  return ok({ credentials: Object.assign(provide, { memoized: true }), renewing, lapse: () => lapse });
}
