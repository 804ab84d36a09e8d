/** The calls to EKS about one group's updates. */
import { EKSClient, UpdateNodegroupVersionCommand } from '@aws-sdk/client-eks';
import { failureOf } from '../../../aws/failures';
import type { RegionApi } from '../../../aws/session';
import { messageOf } from '../../../model/errors';
import type { Issue } from '../../../model/fleet';
import { failure, ok, type Read } from '../../../model/read';
import { issueOf } from '../../../scan/fleet/eks';
import { listUpdates, readUpdate } from '../../../scan/fleet/updates';
import { truncate } from '../../../text/prose';
import type { PlanStep } from '../../plan-file';

export type Group = Pick<PlanStep, 'cluster' | 'nodegroup'>;

export interface Update {
  readonly id: string;
  readonly status?: string;
  /** It replaces the nodes, unlike a change of size or labels. */
  readonly ofVersion: boolean;
  readonly began?: number;
  readonly errors: readonly Issue[];
}

export async function describeUpdate(api: RegionApi, { cluster, nodegroup }: Group, id: string): Promise<Read<Update>> {
  const read = await readUpdate(api, { cluster, name: nodegroup }, id);
  if (!read.ok) return read;
  const { status, type, createdAt, errors = [] } = read.value;
  return ok({
    ...{ id, status, ofVersion: type === 'VersionUpdate', began: createdAt?.getTime() },
    errors: errors.map(({ errorCode: code, errorMessage: message, resourceIds }) =>
      issueOf({ code, message, resourceIds }),
    ),
  });
}

/**
 * Gives a function that finds an update of the group that has not been dealt with: at first one in progress, and later
 * any that has begun since, even if it has already ended. ListUpdates has no order, so each must be described once.
 */
export function watchUpdates(api: RegionApi, group: Group): () => Promise<Read<Update | undefined>> {
  const seen = new Set<string>();
  let past: ReadonlySet<string> | undefined;
  return async () => {
    const listing = await listUpdates(api, { cluster: group.cluster, name: group.nodegroup });
    if (listing.failure) return listing.failure;
    past ??= new Set(listing.items);
    for (const id of listing.items.filter((one) => !seen.has(one))) {
      const read = await describeUpdate(api, group, id);
      if (!read.ok) return read;
      seen.add(id);
      if (read.value.status === 'InProgress' || !past.has(id)) return read;
    }
    return ok(undefined);
  };
}

/**
 * The one call that changes anything. It gives the update's id. It is sent once, since the group must be read again
 * before any retry, and Ctrl-C does not abort it, since only its reply says whether it took effect.
 */
export async function startUpdate(api: RegionApi, step: PlanStep, clientRequestToken: string): Promise<Read<string>> {
  const action = 'eks:UpdateNodegroupVersion';
  const command = new UpdateNodegroupVersionCommand({
    clusterName: step.cluster,
    nodegroupName: step.nodegroup,
    version: step.kubernetesVersion,
    releaseVersion: step.to,
    launchTemplate: step.launchTemplate,
    clientRequestToken,
  });
  try {
    const { update } = await api.client(EKSClient).send(command);
    return update?.id ? ok(update.id) : failure('transient', `${action} named no update`);
  } catch (error) {
    const cause = failureOf(action, error);
    // Only AWS's own words say which parameter it refused, or which further permission it wants.
    const explained = cause.kind === 'other' || cause.kind === 'denied';
    return explained ? { ...cause, reason: `${cause.reason}: ${truncate(messageOf(error), 300)}` } : cause;
  }
}
