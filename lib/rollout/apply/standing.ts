/** Where a group stands against its step. */
import { templateId, type Nodegroup, type TemplateVersion } from '../../model/fleet';
import type { Read } from '../../model/read';
import { compareReleases } from '../../scan/ami/families';
import { lineOf } from '../../scan/ami/types';
import { TOOLS } from '../../scan/fixes/owners';
import { issueNotes } from '../../scan/issues';
import { ownerOf } from '../../scan/owner';
import type { PlanStep } from '../plan-file';
import { ending, type Outcome, type Skipped } from './outcome';

export type Standing =
  | { readonly kind: 'due' }
  | { readonly kind: 'updating' }
  | Skipped
  | { readonly kind: 'unfit' | 'unread'; readonly why: string };

/** The group's release, if it is the target or a later one. Releases of another line cannot be compared. */
export function reachedRelease(step: PlanStep, group: Nodegroup): string | undefined {
  const { amiType, kubernetesVersion, releaseVersion = '' } = group;
  if (amiType !== step.amiType || kubernetesVersion !== step.kubernetesVersion) return undefined;
  const [running, target] = [releaseVersion, step.to].map((release) => lineOf(step)?.family.parse(release));
  return running && target && compareReleases(running, target) >= 0 ? releaseVersion : undefined;
}

function changeOf(step: PlanStep, group: Nodegroup): string | undefined {
  const template = (one?: TemplateVersion): string => (one ? templateId(one) : 'none');
  const moment = (text?: string): string | undefined => text && new Date(text).toISOString();
  const facts = [
    ['creation time', moment(step.createdAt), moment(group.createdAt)],
    ['Kubernetes version', step.kubernetesVersion, group.kubernetesVersion],
    ['AMI type', step.amiType, group.amiType],
    ['launch template', template(step.launchTemplate), template(group.launchTemplate)],
    ['release', step.from, group.releaseVersion],
  ] as const;
  const [what, planned, found = 'unknown'] = facts.find(([, before, now]) => before !== now) ?? [];
  if (what) return `its ${what} is ${found}, where the plan has ${String(planned)}`;
  const owner = ownerOf(group.tags);
  return owner && `its tags now say that ${TOOLS[owner.tool]} owns it`;
}

export function healthOf({ status = 'in an unknown state', issues = [] }: Nodegroup): string {
  return issues.length > 0 ? `${status} (${issueNotes(issues).join('; ')})` : status;
}

export function standingOf(step: PlanStep, read: Read<Nodegroup>): Standing {
  if (!read.ok) {
    return read.kind === 'absent'
      ? { kind: 'unfit', why: 'The group no longer exists. Make a new plan.' }
      : { kind: 'unread', why: read.reason };
  }
  const group = read.value;
  // What release a group shows in the middle of an update proves nothing.
  if (group.status === 'UPDATING') return { kind: 'updating' };
  const release = reachedRelease(step, group);
  const unwell = group.status === 'ACTIVE' ? undefined : healthOf(group);
  if (release !== undefined) return { kind: 'skipped', release, unwell };
  const change = changeOf(step, group);
  if (change !== undefined) return { kind: 'unfit', why: `The group has changed: ${change}. Make a new plan.` };
  if (unwell === undefined) return { kind: 'due' };
  return { kind: 'unfit', why: `The group is ${unwell}. Only an ACTIVE group is updated.` };
}

/** Nothing, unless the standing leaves the step nothing to do. */
export function outcomeOf(standing: Standing): Outcome | undefined {
  if (standing.kind === 'unfit') return ending('refused', standing.why);
  return standing.kind === 'skipped' ? standing : undefined;
}

/** The steps that may lead to an update. */
export function stepsToDo(standings: ReadonlyMap<PlanStep, Standing>): PlanStep[] {
  return [...standings].flatMap(([step, standing]) => (outcomeOf(standing) ? [] : step));
}
