/**
 * Rules that span several keys, or need the ids of the checks. They read unvalidated input, so that a bad value
 * elsewhere cannot hide them.
 */
import { isRecord } from '../model/collections';
import { withDefaults } from './config';
import { cveIdOf, labelsOf, oneForEachFamilyFix, releaseFix } from './cves';
import { entries, mapping, type Mapping } from './input';
import { checkFix, checkPatternFix, type CheckIds } from './names';
import { badValue, nameOf, WEBHOOK_FIX, WEBHOOK_URL, type Path, type Problem } from './problems';
import { routeProblems } from './route-rules';
import { waveProblems } from './wave-rules';

function thresholds(own: Mapping, inherited: Mapping, path: Path): Problem[] {
  const warn = own.warnAfterDays ?? inherited.warnAfterDays;
  const critical = own.criticalAfterDays ?? inherited.criticalAfterDays;
  if (typeof warn !== 'number' || typeof critical !== 'number' || warn <= critical || critical < 0) return [];
  if (own.warnAfterDays !== undefined) {
    const fix = `That is above criticalAfterDays (${critical}): lower it, or set criticalAfterDays to ${warn} or more beside it.`;
    return [badValue([...path, 'warnAfterDays'], warn, fix)];
  }
  const fix = `That is below warnAfterDays (${warn}): raise it, or set warnAfterDays to ${critical} or less beside it.`;
  return own.criticalAfterDays === undefined ? [] : [badValue([...path, 'criticalAfterDays'], critical, fix)];
}

function policies({ policy, overrides }: Mapping): Problem[] {
  const defaults = withDefaults().policy;
  const { warnAfterDays = defaults.warnAfterDays, criticalAfterDays = defaults.criticalAfterDays } = mapping(policy);
  return [
    ...thresholds(mapping(policy), { ...defaults }, ['policy']),
    ...entries(overrides, ['overrides']).flatMap(([own, path]) => {
      const { severity } = mapping(own.match);
      const circular = 'An override decides the severity, so it cannot go by it: leave the key out.';
      const problems = severity === undefined ? [] : [badValue([...path, 'match', 'severity'], severity, circular)];
      return [...problems, ...thresholds(own, { warnAfterDays, criticalAfterDays }, path)];
    }),
  ];
}

function isBlank(value: unknown): boolean {
  return value === undefined || (isRecord(value) && Object.values(value).every(isBlank));
}

function snoozes(list: unknown): Problem[] {
  return entries(list, ['snoozes'])
    .filter(([{ match }]) => isRecord(match) && isBlank(match))
    .map(([, path]) =>
      badValue([...path, 'match'], null, 'That would silence everything: name a cluster, a check or a tag.'),
    );
}

/** Judges a name, or each name of a list. */
function badNames(value: unknown, path: Path, fixFor: (name: string) => string | undefined): Problem[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => badNames(item, [...path, index], fixFor));
  const fix = typeof value === 'string' ? fixFor(value) : undefined;
  return fix === undefined ? [] : [badValue(path, value, fix)];
}

function checkNames({ checks, routes, slack, overrides, snoozes }: Mapping, ids: CheckIds): Problem[] {
  const matchers = [
    ...entries(routes, ['routes']),
    ...entries(mapping(slack).routes, ['slack', 'routes']),
    ...entries(overrides, ['overrides']),
    ...entries(snoozes, ['snoozes']),
  ];
  return [
    ...badNames(checks, ['checks'], (id) => checkFix(id, ids.scan)),
    ...matchers.flatMap(([{ match }, path]) =>
      badNames(mapping(match).check, [...path, 'match', 'check'], (pattern) => checkPatternFix(pattern, ids)),
    ),
  ];
}

function accounts({ accounts: watched, excludeAccounts: excluded }: Mapping): Problem[] {
  if (!Array.isArray(watched) || !Array.isArray(excluded) || watched.length === 0) return [];
  if (!watched.every((id) => excluded.includes(id))) return [];
  return [
    { path: ['excludeAccounts'], text: 'excludeAccounts leaves out every one of the accounts. Keep at least one.' },
  ];
}

/** A prop may give a release as a number. */
const asText = (value: unknown): unknown => (typeof value === 'number' ? String(value) : value);

function watchList(list: unknown): Problem[] {
  const earlier = new Map<string, string>();
  return entries(list, ['cveWatch']).flatMap(([{ id, fixedIn }, entry]) => {
    const path = [...entry, 'fixedIn'];
    const problems = badNames(Array.isArray(fixedIn) ? fixedIn.map(asText) : asText(fixedIn), path, releaseFix);
    const labels = labelsOf(fixedIn);
    const fix = oneForEachFamilyFix(labels);
    if (fix !== undefined) return [...problems, badValue(path, fixedIn, fix)];
    if (typeof id !== 'string' || labels.length === 0) return problems;
    const releases = labels.join(' and ');
    const first = earlier.get(cveIdOf(id)) ?? releases;
    earlier.set(cveIdOf(id), first);
    if (first === releases) return problems;
    const keepOne = `An earlier entry says that it is fixed in ${first}. Keep one entry, whose fixedIn may list a release for each kind of image.`;
    return [...problems, badValue([...entry, 'id'], id, keepOne)];
  });
}

export function brokenRules(input: unknown, ids: CheckIds): Problem[] {
  const settings = mapping(input);
  return [
    ...waveProblems(settings),
    ...checkNames(settings, ids),
    ...policies(settings),
    ...routeProblems(settings),
    ...accounts(settings),
    ...snoozes(settings.snoozes),
    ...watchList(settings.cveWatch),
  ];
}

/** Slack webhook URLs under any key, and URLs of any host under a key that is about a webhook. */
export function pastedWebhooks(value: unknown, path: Path = [], seen = new Set<unknown>()): Problem[] {
  const key = String(path.at(-1));
  const text = typeof value === 'string' ? value : '';
  if (
    WEBHOOK_URL.test(`${key} ${text}`) ||
    (/hook|^(slack|url|parameter|secret)$/i.test(key) && /^\s*https?:\/\//i.test(text))
  ) {
    return [{ path, text: `${nameOf(path)} holds a webhook URL. ${WEBHOOK_FIX}` }];
  }
  if (typeof value !== 'object' || value === null || seen.has(value)) return [];
  seen.add(value);
  return Object.entries(value).flatMap(([name, child]) =>
    pastedWebhooks(child, [...path, Array.isArray(value) ? Number(name) : name], seen),
  );
}
