import type * as z from 'zod';
import { uniqueBy } from '../model/collections';
import type { CheckIds } from './names';
import { badValue, configError, nameOf, type Path, type Problem } from './problems';
import { pastedRouteKeys } from './route-rules';
import { brokenRules, pastedWebhooks } from './rules';
import type { Settings } from './settings';
import { childShape, sectionOf, settingsShape } from './shape';
import { chooseFrom, chooseProp, nearest } from './suggest';

/** What differs between a file and the construct's props. */
interface Dialect {
  /** Keys at the top level that the caller has taken out, to check them itself. */
  readonly ownKeys: readonly string[];
  readonly topLevel: string;
  readonly choose: (key: string, known: readonly string[]) => string;
}

const FILE: Dialect = { ownKeys: [], topLevel: 'at the top level, with no indentation', choose: chooseFrom };

/** A key that is right but for its place is told where it belongs. */
function unknownKey(path: Path, key: string, { ownKeys, topLevel, choose }: Dialect): Problem {
  const keysAt = (section: Path): string[] => {
    const shape = sectionOf(section.reduce<z.core.$ZodType | undefined>(childShape, settingsShape));
    return shape ? [...Object.keys(shape.shape), ...(section.length > 0 ? [] : ownKeys)] : [];
  };
  const sections = [[...path, 'match'], [], ...keysAt([]).map((name) => [name])];
  const home = sections.find((section) => keysAt(section).includes(key));
  const place = home?.length ? `under ${nameOf(home)}` : topLevel;
  const isMisplaced = home && (home.at(-1) === 'match' || nearest(key, keysAt(path)) === undefined);
  const fix = isMisplaced ? `It belongs ${place}.` : choose(key, keysAt(path));
  return { path: [...path, key], text: `${nameOf([...path, key])} is not a setting. ${fix}` };
}

function problemsOf(issue: z.core.$ZodIssue, dialect: Dialect, parent: Path = []): Problem[] {
  const path = [...parent, ...issue.path];
  if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => unknownKey(path, key, dialect));
  if (issue.code === 'invalid_union') {
    // The option whose type the value has says more than the union can.
    const option = issue.errors.find((inner) =>
      inner.every(({ code, path }) => path.length > 0 || code === 'custom' || code === 'unrecognized_keys'),
    );
    if (option) return option.flatMap((inner) => problemsOf(inner, dialect, path));
  }
  return [badValue(path, issue.input, issue.message)];
}

/** The settings, or else every problem with them: at most one for each key. */
export function validate(
  input: unknown,
  ids: CheckIds,
  dialect = FILE,
): { settings: Settings } | { problems: Problem[] } {
  const parsed = settingsShape.safeParse(input, { reportInput: true });
  const all = [
    ...pastedWebhooks(input),
    ...pastedRouteKeys(input),
    ...(parsed.error?.issues ?? []).flatMap((issue) => problemsOf(issue, dialect)),
    ...brokenRules(input, ids),
  ];
  const problems = uniqueBy(all, ({ path }) => nameOf(path));
  return parsed.success && problems.length === 0 ? { settings: parsed.data } : { problems };
}

/** Validates the construct's props. Throws one `UserError` that names every bad key, its value and the fix. */
export function parseSettings(input: unknown, ids: CheckIds, ownKeys: readonly string[] = []): Settings {
  const result = validate(input ?? {}, ids, { ownKeys, topLevel: 'at the top level', choose: chooseProp });
  if ('problems' in result) throw configError(result.problems);
  return result.settings;
}
