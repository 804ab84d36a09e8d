/** Which pins move together: a pair of Plans to a patch, and a cluster with all that is tied to it to a minor. */
import { groupBy, unique } from '../model/collections';
import { valueOf } from '../model/read';
import { minorsBetween, nextMinor } from '../model/versions';
import { decide, hold, isVersion, whyUntouchable, type BumpDecision, type Planner, type Uses } from './bump';
import { environmentOf, takeTurns, type Contender } from './environments';
import { followedMinor, type Facts } from './facts';
import type { Search } from './find';
import { literalId, placeOf, type Use } from './found';
import { isDistribution, minorOf, tagOf } from './versions';

/** A control plane's version, and the uses that go with it. */
interface Cluster extends Contender {
  readonly anchor: Uses;
  readonly members: readonly Use[];
}

const idOf = ({ literal }: Use): string => literalId(literal);
const minorOfUse = (use: Use): string | undefined => (isVersion(use) ? minorOf(use.literal.text) : followedMinor(use));
const leaderOf = ({ follows, literal }: Use): string | undefined =>
  follows && literalId(follows) !== literalId(literal) ? literalId(follows) : undefined;

/** Server and agent Plans end on the same version, or none of them moves. */
function inStep(decisions: readonly BumpDecision[]): readonly BumpDecision[] {
  const ends = decisions.map(({ uses, target }) => tagOf(valueOf(target)?.to ?? uses[0].literal.text));
  if (!isDistribution(decisions[0]?.uses[0].kind) || unique(ends).length === 1) return decisions;
  const target = hold('the server and agent Plans would not end on the same version');
  return decisions.map((decision) => (valueOf(decision.target) ? { ...decision, target } : decision));
}

function clustersOf(uses: readonly Use[], search: Search, facts: Facts, wave: string | undefined): Cluster[] {
  const followers = groupBy(uses, leaderOf);
  const anchors = groupBy((followers.get(undefined) ?? []).filter(isVersion), idOf);
  return [...anchors.values()].flatMap((anchor) => {
    const members = new Set(anchor);
    for (const member of members) for (const use of followers.get(idOf(member)) ?? []) members.add(use);
    // The pins on the oldest minor are those that move, so nodes catch up first.
    const [from] = [...members]
      .flatMap((use) => (isVersion(use) && minorOfUse(use)) || [])
      .sort((a, b) => minorsBetween(b, a));
    const versions = [
      ...groupBy(
        [...members].filter((use) => isVersion(use) && minorOfUse(use) === from),
        idOf,
      ).values(),
    ];
    const isEditable =
      anchor.some(({ resource }) => resource === 'cluster') && versions.some((own) => !whyUntouchable(own, search));
    return from === undefined
      ? []
      : { anchor, members: [...members], from, isEditable, environment: environmentOf(anchor, facts, wave) };
  });
}

/** Decides for each literal of these clusters, as they move. */
function movesOf(
  clusters: Iterable<Cluster>,
  pins: ReadonlyMap<string, Uses>,
  planner: Planner,
): Map<string, BumpDecision> {
  const moving = new Map(
    [...clusters].flatMap(({ members, from }) =>
      members.filter((use) => minorOfUse(use) === from).map((use) => [use, nextMinor(from)] as const),
    ),
  );
  const ids = new Set([...clusters].flatMap(({ members }) => members.map(idOf)));
  return new Map([...pins].filter(([id]) => ids.has(id)).map(([id, uses]) => [id, decide(uses, planner, moving)]));
}

/** Why a cluster cannot move, as each of its versions is to be told. */
function whyStuck(
  { members, from }: Cluster,
  moves: ReadonlyMap<string, BumpDecision>,
): ((uses: Uses) => string) | undefined {
  const stuck = members.flatMap((use) => {
    const move = minorOfUse(use) === from ? moves.get(idOf(use)) : undefined;
    return move && !move.target.ok ? { use, reason: move.target.reason } : [];
  });
  const blocker = stuck.find(({ use }) => isVersion(use)) ?? stuck[0];
  return (
    blocker &&
    (([own]) =>
      idOf(own) === idOf(blocker.use)
        ? blocker.reason
        : `it moves with ${placeOf(blocker.use.literal.at)}: ${blocker.reason}`)
  );
}

export function decideBumps(
  search: Search,
  facts: Facts,
  { minor, wave }: { minor?: boolean; wave?: string },
): BumpDecision[] {
  const families = search.families.map((family) => family.filter(({ ineffective }) => !ineffective));
  const pins = groupBy(families.flat(), idOf);
  const clusters = minor ? clustersOf(families.flat(), search, facts, wave) : [];
  const whyWaiting = takeTurns(
    clusters.filter(
      ({ anchor: [{ literal }] }) => search.chosen.has(literal.at.file) && !search.examples.has(literal.at.file),
    ),
    wave,
  );
  const waiting = new Set(clusters.flatMap(({ environment, members }) => (whyWaiting(environment) ? members : [])));
  const blockers = groupBy(search.blockers, ({ literal }) => literalId(literal));
  const planner = { ...search, facts, blockers, mayStep: (use: Use) => !!minor && !waiting.has(use) };
  const patches = families.flatMap((family) =>
    inStep([...groupBy(family, idOf).values()].map((uses) => decide(pins.get(idOf(uses[0])) ?? uses, planner))),
  );

  const reasons = new Map<Cluster, (uses: Uses) => string>();
  for (const cluster of clusters) {
    const wait = whyWaiting(cluster.environment);
    if (wait === undefined) continue;
    // One that could not move in its turn either is told that instead.
    const own = decide(
      cluster.anchor,
      planner,
      new Map(cluster.anchor.map((use) => [use, nextMinor(minorOfUse(use) ?? '')])),
    ).target;
    reasons.set(cluster, () => (own.ok ? wait : own.reason));
  }
  // A cluster that stays can hold back a literal that it shares, and so another cluster.
  let moves: Map<string, BumpDecision>;
  let stayed: number;
  do {
    stayed = reasons.size;
    const going = clusters.filter((cluster) => !reasons.has(cluster));
    moves = movesOf(going, pins, planner);
    for (const cluster of going) {
      const reason = whyStuck(cluster, moves);
      if (reason) reasons.set(cluster, reason);
    }
  } while (reasons.size > stayed);

  const held = new Map<string, BumpDecision>();
  for (const cluster of clusters) {
    for (const [id, uses] of groupBy(cluster.members.filter(isVersion), idOf)) {
      const reason = reasons.get(cluster)?.(uses) ?? `the pins on ${cluster.from} catch up first`;
      if (!moves.get(id)?.minor && !held.has(id)) held.set(id, { uses, target: hold(reason), minor: true });
    }
  }
  return [...patches.filter(({ uses }) => !moves.has(idOf(uses[0]))), ...moves.values(), ...held.values()];
}
