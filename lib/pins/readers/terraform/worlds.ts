/**
 * A configuration has no single value: the workspace, the var file and the data sources are unknown. So it is evaluated
 * once for each combination that it asks about. Within one world the answers agree, which keeps production's release
 * with production's version.
 */
import { textOf, type Unknown, type Value } from '../../value';

const MAX_WORLDS = 20_000;
const MAX_STEPS = 2_000_000;

/** Stands for null among the texts that an unknown may equal. */
export const NOTHING = '\0';

export class TooComplex extends Error {}

export class World {
  private readonly assumed = new Map<string, { is?: string; isNot: Set<string> }>();

  constructor(
    /** An index below `count`. The other indexes get worlds of their own. */
    readonly choose: (count: number) => number,
    readonly spend: (steps?: number) => void,
  ) {}

  pick<T>(options: readonly T[]): T | undefined {
    return options[this.choose(options.length)];
  }

  equals({ id }: Unknown, text: string): boolean {
    const known = this.assumed.get(id) ?? { isNot: new Set<string>() };
    this.assumed.set(id, known);
    if (known.is !== undefined || known.isNot.has(text)) return known.is === text;
    if (this.choose(2) === 0) known.is = text;
    else known.isNot.add(text);
    return known.is === text;
  }

  /** The texts that unknown values were taken to be. */
  assumptions(): string[] {
    return [...this.assumed.values()].flatMap(({ is }) => is ?? []);
  }

  isTrue(value: Value): boolean {
    if (value.type !== 'unknown') return textOf(value) === 'true';
    return value.decide ? value.decide() : this.equals(value, 'true');
  }
}

/** Runs `visit` in every world, depth first. */
export function explore(visit: (world: World) => void): void {
  const path: { taken: number; readonly count: number }[] = [];
  let steps = 0;
  const spend = (more = 1): void => {
    if ((steps += more) > MAX_STEPS) throw new TooComplex();
  };
  for (let worlds = 0; worlds < MAX_WORLDS; worlds++) {
    let depth = 0;
    visit(new World((count) => (count > 1 ? (path[depth++] ??= { taken: 0, count }).taken : 0), spend));
    for (let last = path.at(-1); last && ++last.taken >= last.count; last = path.at(-1)) path.pop();
    if (path.length === 0) return;
  }
  throw new TooComplex();
}
