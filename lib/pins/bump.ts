/** What one literal should become, and whether it may be edited. */
import { snoozeFor } from '../config/match';
import { unique } from '../model/collections';
import { failure, ok, valueOf, type Read } from '../model/read';
import { compareAddonVersions, minorsBetween } from '../model/versions';
import { followedMinor, matchable, type Facts } from './facts';
import type { Search } from './find';
import { literalId, type BumpBlocker, type Use } from './found';
import { addonTarget, imageTarget, versionTarget, whyUnlisted, type Target } from './targets';
import { whyInvalid } from './validity';
import { PLATFORMS } from './versions';

/** The uses of one literal. */
export type Uses = readonly [Use, ...Use[]];

export interface BumpDecision {
  readonly uses: Uses;
  /** A failure holds the pin back. */
  readonly target: Read<Target | undefined>;
  readonly minor: boolean;
}

export interface Planner extends Pick<Search, 'chosen' | 'examples'> {
  readonly facts: Facts;
  readonly blockers: ReadonlyMap<string, readonly BumpBlocker[]>;
  /** Whether an add-on may take a step to a minor of its own. */
  readonly mayStep: (use: Use) => boolean;
}

export const hold = (reason: string): Read<never> => failure('other', reason);
export const isVersion = ({ kind }: Use): boolean => kind in PLATFORMS;

function checkOf(use: Use, moves: boolean): string {
  if (isVersion(use)) return moves ? 'version-support' : 'patch-behind';
  return use.kind === 'eks-addon' ? 'addon-behind' : 'ami-behind';
}

function targetOf(use: Use, { facts, mayStep }: Planner, next: string | undefined): BumpDecision['target'] {
  const platform = PLATFORMS[use.kind];
  if (whyInvalid(use)) return next ? hold('the pin is invalid') : ok(undefined);
  if (platform) return versionTarget(use, platform, facts, next);
  return use.kind === 'eks-addon' ? addonTarget(use, facts, mayStep(use), next) : imageTarget(use, facts, next);
}

/** One value must suit every use. An add-on takes the lowest that is asked for. */
function agreed([{ kind }]: Uses, targets: readonly (Target | undefined)[]): BumpDecision['target'] {
  if (unique(targets.map((target) => target?.to)).length === 1) return ok(targets[0]);
  if (kind !== 'eks-addon')
    return hold('the resources that share it need different values: give each a pin of its own');
  const asked = targets.filter((target) => target !== undefined).sort((a, b) => compareAddonVersions(a.to, b.to));
  return ok(asked.length === targets.length ? asked[0] : undefined);
}

/** Why a literal is not ours to edit, whatever it should become. */
export function whyUntouchable(
  uses: Uses,
  { chosen, examples }: Pick<Planner, 'chosen' | 'examples'>,
): string | undefined {
  const [{ literal }] = uses;
  if (!chosen.has(literal.at.file)) return 'its file is not under the paths given';
  if (examples.has(literal.at.file)) return 'it is in an example: give its path to edit it';
  if (uses.every((use) => use.literal.unproved !== undefined)) return literal.unproved;
  return literal.start === undefined ? 'it is put together from parts, so change it by hand' : undefined;
}

function whyFixed(uses: Uses, planner: Planner, next: string | undefined): string | undefined {
  const { facts, blockers } = planner;
  const snoozed = uses
    .map((use) => snoozeFor(facts.config, matchable(use, checkOf(use, !!next), facts), facts.now))
    .find(Boolean);
  const isOrphan = (use: Use): boolean => isVersion(use) && use.resource !== 'cluster' && !use.follows;
  return (
    whyUntouchable(uses, planner) ??
    (snoozed && `it is snoozed until ${snoozed.until}`) ??
    (next && uses.every(isOrphan) ? "its control plane's version cannot be resolved" : undefined) ??
    blockers
      .get(literalId(uses[0].literal))
      ?.find(({ patches, lastMinor }) => patches ?? (next && (!lastMinor || minorsBetween(lastMinor, next) > 0)))
      ?.reason
  );
}

/** `moving` has the minor that each use is to move to, if it is to move. */
export function decide(uses: Uses, planner: Planner, moving?: ReadonlyMap<Use, string>): BumpDecision {
  const nexts = uses.map((use) => moving?.get(use));
  const next = nexts.find(Boolean);
  const targets = uses.map((use, i) => targetOf(use, planner, nexts[i]));
  const target = targets.find((read) => !read.ok) ?? agreed(uses, targets.map(valueOf));
  const to = valueOf(target)?.to;
  // Whether it changes or stays, an add-on must be listed for the version that each of its clusters ends on.
  const unlisted = uses.map((use, i) => {
    const ending = { ...use, literal: { ...use.literal, text: to ?? use.literal.text } };
    return (
      target.ok &&
      use.kind === 'eks-addon' &&
      (to ?? nexts[i]) &&
      whyUnlisted(ending, planner.facts, nexts[i] ?? followedMinor(use))
    );
  });
  const fixed = (to && whyFixed(uses, planner, next)) ?? unlisted.find(Boolean);
  return { uses, target: fixed ? hold(fixed) : target, minor: next !== undefined };
}
