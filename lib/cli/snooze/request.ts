/** The flags of `snooze add` as a snooze, held to the rules of one in the file. */
import * as names from '../../config/names';
import { WEBHOOK_URL } from '../../config/problems';
import type { Match, Pattern, SnoozeSettings } from '../../config/settings';
import { groupBy, unique } from '../../model/collections';
import { UserError } from '../../model/errors';
import { DAY, isoDay } from '../../model/time';
import { ALL_CHECK_IDS } from '../../pins/check-ids';
import { refuseBad } from '../refuse';

const LONGEST_REASON = 1000;

type Key = Exclude<keyof Match, 'tags'>;

export interface RequestFlags extends Partial<Record<Key | 'tag', readonly string[]>> {
  readonly until: string;
  readonly reason: string;
}

/** The file's own fixes, but for those that speak of YAML. */
const FIXES: Readonly<Record<Key, (pattern: string) => string | undefined>> = {
  account: names.accountPatternFix,
  region: names.regionPatternFix,
  cluster: (pattern) => names.clusterPatternFix(pattern) && 'Use a cluster name, with * and ? as wildcards.',
  resource: names.resourcePatternFix,
  // A deployment runs no check of pins.
  check: (pattern) => names.checkPatternFix(pattern, { ...ALL_CHECK_IDS, pins: [] }),
  severity: names.severityPatternFix,
};

function patternOf(values: readonly string[]): Pattern {
  const [only, ...others] = unique(values);
  return only !== undefined && others.length === 0 ? only : unique(values);
}

function splitTag(tag: string): { key: string; value: string } {
  const [key = '', value = ''] = tag.split(/=(.*)/s);
  return { key, value };
}

function tagFix(tag: string): string | undefined {
  const { key, value } = splitTag(tag);
  if (key.trim() === '' || value === '') return "Use KEY=VALUE, such as team=payments, or 'team=*' for any value.";
  return (names.tagPatternFix(key) ?? names.tagPatternFix(value)) && 'Use straight quotes, or none.';
}

function matchOf(flags: RequestFlags): Match {
  const keys = Object.entries(FIXES).flatMap(([key, fix]) => {
    const given = flags[key as Key];
    refuseBad(`--${key}`, given, fix);
    return given ? [[key, patternOf(given)] as const] : [];
  });
  refuseBad('--tag', flags.tag, tagFix);
  const tags = [...groupBy((flags.tag ?? []).map(splitTag), ({ key }) => key)].map(
    ([key, pairs]) => [key, patternOf(pairs.map(({ value }) => value))] as const,
  );
  if (keys.length + tags.length === 0) {
    throw new UserError(
      'That would silence everything. Say what to snooze with --account, --region, --cluster, --resource, --check, ' +
        '--severity or --tag.',
    );
  }
  return { ...Object.fromEntries(keys), ...(tags.length > 0 && { tags: Object.fromEntries(tags) }) };
}

function dayOf(until: string, now: Date): string {
  const after = (days: number): string => isoDay(new Date(now.getTime() + days * DAY));
  const days = /^(\d{1,4})d$/.exec(until)?.[1];
  const day = days === undefined ? until : after(Number(days));
  // One spelling only: 03/04/2026 is two different days.
  if (!/^\d{4}-\d\d-\d\d$/.test(day)) {
    throw new UserError(
      `--until is "${until}". Give a day as YYYY-MM-DD, such as ${after(14)}, or up to 9999 days from today, such as 14d.`,
    );
  }
  if (Number.isNaN(Date.parse(day)) || isoDay(day) !== day) {
    throw new UserError(`--until is ${until}, and the calendar has no such day. Give one as YYYY-MM-DD.`);
  }
  if (day > isoDay(now)) return day;
  throw new UserError(
    `--until is ${until}, which is not in the future: a snooze ends as that day begins, and today is ${isoDay(now)} ` +
      `in UTC. Give ${after(1)} or later.`,
  );
}

function reasonOf(given: string): string {
  const reason = given.trim();
  if (reason === '') throw new UserError('--reason is empty. Say why, for whoever reads the digest.');
  // What a flag with no value swallows, as when a variable is not set.
  if (/^--[a-z-]+$/.test(reason))
    throw new UserError(`--reason is "${reason}", which is an option. Say why, in quotes.`);
  if (reason.length <= LONGEST_REASON) return reason;
  throw new UserError(`--reason has ${reason.length} characters. Shorten it to ${LONGEST_REASON} or fewer.`);
}

export function requestedSnooze(flags: RequestFlags, now: Date): SnoozeSettings {
  const [pasted] = Object.entries(flags).find(([, value]) => WEBHOOK_URL.test(String(value))) ?? [];
  if (pasted)
    throw new UserError(`--${pasted} holds a webhook URL. It is a secret that reports would show: leave it out.`);
  return { match: matchOf(flags), until: dayOf(flags.until, now), reason: reasonOf(flags.reason) };
}
