/** Which environment a cluster is in, and whose turn it is to take the next minor. */
import { unique } from '../model/collections';
import { minorsBetween } from '../model/versions';
import { waveOf } from '../scan/waves/membership';
import type { Facts } from './facts';
import { fileType, isExample } from './file-types';
import type { Site, Use } from './found';
import { folderOf } from './nearness';
import { isDistribution } from './versions';
import { STAGES, wordsOf } from './vocabulary';

/** One whose name says nothing may be anything, so it comes after the known stages and before production. */
const UNNAMED = STAGES.length - 1.5;
const PRODUCTION = STAGES.length - 1;

interface Stage {
  readonly name: string;
  readonly rank: number;
}

/** The last part of a path or an address that names a stage. */
function stageIn(text: string | undefined): Stage[] {
  const parts = (text ?? '').replace(/\.(tfvars|tf|ya?ml|hcl|json)\b.*/, '').split(/[/.[\]"]/);
  for (const name of parts.toReversed()) {
    const rank = STAGES.findIndex((stage) => stage.test(wordsOf(name)));
    if (rank >= 0) return [{ name, rank }];
  }
  return [];
}

/** What the surest clue says. Only var files that all give the same result name several. */
export function stagesOf({ route, address, cluster, tags = {} }: Site, file: string): Stage[] {
  const tagged = Object.entries(tags).flatMap(([name, value]) =>
    /^(env|environment|stage)$/i.test(name) ? value : [],
  );
  const clues = [...(route?.paths ?? []), file, ...(route?.assumed ?? []), ...tagged, cluster, address];
  return clues.map(stageIn).find(({ length }) => length > 0) ?? route?.alike.flatMap(stageIn) ?? [];
}

export interface Environment {
  /** The same for clusters that move together. */
  readonly id: string;
  readonly name: string;
  readonly wave?: string;
  readonly order: readonly [wave: number, stage: number];
  /** Nothing tells it from production. */
  readonly isUnnamed: boolean;
  /** The environments that share the version, if it is not one's own. */
  readonly shared?: readonly string[];
}

/** Files say nothing of accounts or of every pool, so from the first wave that matches by those, no wave is known. */
function waveIndexOf(
  { cluster, region, tags }: Use,
  { config: { waves = [] }, region: fallback }: Facts,
): number | undefined {
  const first = waves.findIndex(({ match }) => match.account !== undefined || match.resource !== undefined);
  const wave = waveOf(first < 0 ? waves : waves.slice(0, first), { cluster, region: region ?? fallback, tags });
  return wave && waves.indexOf(wave);
}

/** `uses` are those of one control plane's version. `asked` is the wave that the user named. */
export function environmentOf(all: readonly [Use, ...Use[]], facts: Facts, asked?: string): Environment {
  const [{ kind, literal }] = all;
  const { file } = literal.at;
  const uses = all.filter(({ route }, _, { length }) => length === 1 || !route?.paths.some(isExample));
  const stages = uses.flatMap((use) => stagesOf(use, file)).sort((a, b) => b.rank - a.rank);
  const indexes = unique(uses.map((use) => waveIndexOf(use, facts)));
  const waves = indexes.map((index) => facts.config.waves?.[index ?? -1]);
  const [[stage], [wave]] = [stages, waves];
  const place = fileType(file) === 'config' || isDistribution(kind) ? folderOf(file) : file;
  // A wave without a match takes whatever the files do not place, so it is one environment only when it is asked for.
  const isWave = wave && (Object.keys(wave.match).length > 0 || wave.name === asked);
  const rank = stage?.rank ?? UNNAMED;
  const sharers =
    unique(stages.map((one) => one.rank)).length > 1
      ? stages.map(({ name }) => name).toReversed()
      : waves.flatMap((one) => one?.name ?? []);
  return {
    id: isWave ? `${wave.name}\0${String(rank === PRODUCTION)}` : (stage?.name ?? `\0${place}`),
    name:
      isWave && !(rank === PRODUCTION && stage) ? `wave ${wave.name}` : (stage?.name ?? (place === '.' ? file : place)),
    wave: wave?.name,
    order: [indexes[0] ?? facts.config.waves?.length ?? 0, rank],
    isUnnamed: !isWave && !stage,
    shared: sharers.length > 1 ? unique(sharers) : undefined,
  };
}

export interface Contender {
  readonly environment: Environment;
  readonly from: string;
  /** Its version is one that `--write` may edit. */
  readonly isEditable: boolean;
}

const byOrder = ({ environment: a }: Contender, { environment: b }: Contender): number =>
  a.order[0] - b.order[0] || a.order[1] - b.order[1];

/** The oldest minor goes first, and on that minor the earliest environment. Gives each other one its reason to wait. */
export function takeTurns(
  contenders: readonly Contender[],
  asked?: string,
): (environment: Environment) => string | undefined {
  const sorted = contenders
    .filter(({ environment }) => asked === undefined || environment.wave === asked)
    .sort(
      (a, b) =>
        minorsBetween(b.from, a.from) || byOrder(a, b) || a.environment.id.localeCompare(b.environment.id, 'en'),
    );
  const movable = sorted.filter(({ isEditable, environment }) => isEditable && !environment.shared);
  const [first] = movable;
  const isRival = (other: Contender): boolean =>
    other.from === first?.from && other.environment.id !== first.environment.id;
  const isTie = first?.environment.isUnnamed && movable.some((other) => isRival(other) && byOrder(other, first) === 0);
  // Production is not the first on a minor merely because the stage before it must be moved by hand.
  const before =
    first?.environment.order[1] === PRODUCTION
      ? sorted.find((other) => isRival(other) && !other.environment.isUnnamed && byOrder(other, first) < 0)
      : undefined;
  const leader = before ?? first;

  return (environment) => {
    if (environment.shared)
      return `${environment.shared.join(' and ')} share it, and would move together: give each a pin of its own`;
    if (asked !== undefined && environment.wave !== asked) return `it is not shown to be in wave ${asked}`;
    if (isTie)
      return 'one environment moves at a time, and no name says which of these is production: give the path of the one to move';
    if (!leader || (environment.id === leader.environment.id && !before)) return undefined;
    return `one environment moves at a time, and ${leader.environment.name} goes first: give this one's path to move it instead`;
  };
}
