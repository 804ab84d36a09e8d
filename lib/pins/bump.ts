import { snoozeFor } from '../config/match';
import { groupBy, unique } from '../model/collections';
import { failure, ok, valueOf, type Read } from '../model/read';
import { compareAddonVersions, minorsBetween, nextMinor } from '../model/versions';
import { followedMinor, matchable, type Facts } from './facts';
import type { Search } from './find';
import { literalId, type BumpBlocker, type Use } from './found';
import { addonTarget, imageTarget, versionTarget, type Target } from './targets';
import { whyInvalid } from './validity';
import { minorOf, PLATFORMS, tagOf } from './versions';

/** The uses of one literal. */
export type Uses = readonly [Use, ...Use[]];

export interface BumpDecision {
  readonly uses: Uses;
  /** A failure holds the pin back. */
  readonly target: Read<Target | undefined>;
  readonly minor: boolean;
}

interface Planner {
  readonly facts: Facts;
  readonly chosen: ReadonlySet<string>;
  readonly blockers: ReadonlyMap<string, readonly BumpBlocker[]>;
  readonly minor: boolean;
}

const hold = (reason: string): Read<never> => failure('other', reason);
const isVersion = ({ kind }: Use): boolean => kind in PLATFORMS;
const minorOfUse = (use: Use): string | undefined => (isVersion(use) ? minorOf(use.literal.text) : followedMinor(use));
const placeOf = ([{ literal }]: Uses): string => `${literal.at.file}:${literal.at.line}`;

function checkOf(use: Use, moves: boolean): string {
  if (isVersion(use)) return moves ? 'version-support' : 'patch-behind';
  return use.kind === 'eks-addon' ? 'addon-behind' : 'ami-behind';
}

function targetOf(use: Use, { facts, minor }: Planner, next: string | undefined): BumpDecision['target'] {
  const platform = PLATFORMS[use.kind];
  if (whyInvalid(use)) return next ? hold('the pin is invalid') : ok(undefined);
  if (platform) return versionTarget(use, platform, facts, next);
  return use.kind === 'eks-addon' ? addonTarget(use, facts, minor, next) : imageTarget(use, facts, next);
}

/** One value must suit every use. An add-on takes the lowest that is asked for. */
function agreed([{ kind }]: Uses, targets: readonly (Target | undefined)[]): BumpDecision['target'] {
  if (unique(targets.map((target) => target?.to)).length === 1) return ok(targets[0]);
  if (kind !== 'eks-addon')
    return hold('the resources that share it need different values: give each a pin of its own');
  const asked = targets.filter((target) => target !== undefined).sort((a, b) => compareAddonVersions(a.to, b.to));
  return ok(asked.length === targets.length ? asked[0] : undefined);
}

function whyFixed(uses: Uses, { facts, chosen, blockers }: Planner, next: string | undefined): string | undefined {
  const [{ literal }] = uses;
  if (literal.start === undefined) return 'it is put together from parts, so change it by hand';
  if (!chosen.has(literal.at.file)) return 'its file is not under the paths given';
  const snoozed = uses
    .map((use) => snoozeFor(facts.config, matchable(use, checkOf(use, !!next), facts), facts.now))
    .find(Boolean);
  if (snoozed) return `it is snoozed until ${snoozed.until}`;
  const isOrphan = (use: Use): boolean => isVersion(use) && use.resource !== 'cluster' && !use.follows;
  if (next && uses.every(isOrphan)) return "its control plane's version cannot be resolved";
  return blockers
    .get(literalId(literal))
    ?.find(({ patches, lastMinor }) => patches ?? (next && (!lastMinor || minorsBetween(lastMinor, next) > 0)))?.reason;
}

/** `from` is the minor that is being left, if any. */
function decide(uses: Uses, planner: Planner, from?: string): BumpDecision {
  const nexts = uses.map((use) => (from && minorOfUse(use) === from ? nextMinor(from) : undefined));
  const next = nexts.find(Boolean);
  const targets = uses.map((use, i) => targetOf(use, planner, nexts[i]));
  const target = targets.find((read) => !read.ok) ?? agreed(uses, targets.map(valueOf));
  const fixed = valueOf(target) && whyFixed(uses, planner, next);
  return { uses, target: fixed ? hold(fixed) : target, minor: next !== undefined };
}

/** Server and agent Plans end on the same version, or none of them moves. */
function inStep(decisions: readonly BumpDecision[]): readonly BumpDecision[] {
  const ends = decisions.map(({ uses, target }) => tagOf(valueOf(target)?.to ?? uses[0].literal.text));
  if (decisions[0]?.uses[0].kind !== 'k3s-version' || unique(ends).length === 1) return decisions;
  const target = hold('the server and agent Plans would not end on the same version');
  return decisions.map((decision) => (valueOf(decision.target) ? { ...decision, target } : decision));
}

/** The pins on a family's oldest minor move to the next, together or not at all. So nodes catch up first. */
function decideFamily(family: readonly Use[], planner: Planner): BumpDecision[] {
  const pins = [
    ...groupBy(
      family.filter(({ ineffective }) => !ineffective),
      ({ literal }) => literalId(literal),
    ).values(),
  ];
  const patches = inStep(pins.map((uses) => decide(uses, planner)));
  const versions = pins.filter(([use]) => isVersion(use));
  const [from] = versions.flatMap(([use]) => minorOfUse(use) ?? []).sort((a, b) => minorsBetween(b, a));
  if (!planner.minor || from === undefined) return [...patches];

  const moves = pins.map((uses) => decide(uses, planner, from));
  // An image id or an add-on that stays behind for one minor still works, where EKS would refuse a release.
  const stuck = moves.filter(
    ({ uses: [use], target, minor }) => minor && !target.ok && (isVersion(use) || use.kind === 'eks-ami-release'),
  );
  const blocker = stuck.find(({ uses }) => isVersion(uses[0])) ?? stuck[0];
  const reasonFor = (uses: Uses): string => {
    if (!blocker || blocker.target.ok) return `the pins on ${from} catch up first`;
    return blocker.uses === uses
      ? blocker.target.reason
      : `it moves with ${placeOf(blocker.uses)}: ${blocker.target.reason}`;
  };
  const waiting = versions.filter(([use]) => blocker ?? minorOfUse(use) !== from);
  const held = waiting.map((uses) => ({ uses, target: hold(reasonFor(uses)), minor: true }));
  return [...(blocker ? patches : moves), ...held];
}

export function decideBumps({ families, blockers, chosen }: Search, facts: Facts, minor: boolean): BumpDecision[] {
  const planner = { facts, chosen, minor, blockers: groupBy(blockers, ({ literal }) => literalId(literal)) };
  return families.flatMap((family) => decideFamily(family, planner));
}
