import type { Config } from '../config/config';
import { snoozeFor } from '../config/match';
import type { FeedReader } from '../feeds/feed';
import { groupBy, unique, uniqueBy } from '../model/collections';
import { byHarm, type Snoozed } from '../model/finding';
import { valueOf } from '../model/read';
import { hold, type BumpDecision, type Uses } from './bump';
import { BUMPED_CHECK_IDS } from './check-ids';
import { aliasMinorOf, matchable, regionOf, runsOf, withoutGuess, type AwsQuestion, type Facts } from './facts';
import { readFeeds, type Feeds } from './feeds';
import { fileType } from './file-types';
import { Files } from './files';
import { findPins, type Search } from './find';
import { literalId, type Site, type Use } from './found';
import { judge } from './judge';
import { decideBumps } from './moves';
import { byPlace, type Bump, type Held, type Pin, type PinFinding, type PinsReport, type PinUnchecked } from './result';
import { whyInvalid } from './validity';
import { PLATFORMS } from './versions';
import { writeEdits, type Edit } from './write';

export interface PinsOptions {
  readonly cwd: string;
  readonly paths: readonly string[];
  /** Patterns, as in .gitignore. */
  readonly exclude?: readonly string[];
  readonly config: Config;
  readonly now: Date;
  readonly feeds: FeedReader;
  /** Asks neither the feeds nor AWS. */
  readonly offline?: boolean;
  readonly write?: boolean;
  readonly minor?: boolean;
  /** The rollout wave whose clusters take the next minor. */
  readonly wave?: string;
  /** The AWS region of the pins whose files name none. It is asked only if AWS is needed. */
  readonly region?: () => Promise<string | undefined>;
  readonly onProgress?: (text: string) => void;
}

function questionsOf(uses: readonly Use[], facts: Facts): AwsQuestion[] {
  return uses.flatMap((use): AwsQuestion | AwsQuestion[] => {
    const region = regionOf(use, facts);
    if (region === undefined || use.ineffective || whyInvalid(use)) return [];
    if (use.kind === 'eks-addon') return { region, addon: use.addon };
    return unique([use, withoutGuess(use)]).map((one) => ({ region, runs: valueOf(runsOf(one, facts)) }));
  });
}

async function gatherFacts(uses: readonly Use[], options: PinsOptions, earlier?: Feeds): Promise<Facts> {
  const { config, now, offline } = options;
  const kinds = unique(uses.map(({ kind }) => kind));
  options.onProgress?.('Reading the release feeds…');
  const feeds = earlier ?? (await readFeeds(kinds, config.feeds, offline ? undefined : options.feeds, now));
  const facts = { config, now, feeds, aliasMinor: aliasMinorOf(uses, feeds, now) };
  const onAws = uses.filter(({ kind }) => !(kind in PLATFORMS));
  if (offline || onAws.length === 0) return facts;

  options.onProgress?.('Asking AWS…');
  const placed = { ...facts, region: await options.region?.() };
  const questions = questionsOf(onAws, placed);
  if (questions.length === 0) return { ...placed, aws: { regions: new Map() } };
  const { readAws } = await import('./aws');
  return { ...placed, aws: await readAws(questions, !!options.minor) };
}

function pinOf(uses: Uses): Pin {
  const [{ literal, kind }] = uses;
  return { ...literal.at, kind, value: literal.text, usedBy: unique(uses.map(({ address }) => address)) };
}

const awakeFirst = (a: { snoozed?: Snoozed }, b: { snoozed?: Snoozed }): number =>
  Number(!!a.snoozed) - Number(!!b.snoozed);

function worstFirst(a: PinFinding, b: PinFinding): number {
  return awakeFirst(a, b) || byHarm(a, b) || byPlace(a, b);
}

function onePer<T>(items: readonly T[], keyOf: (item: T) => readonly unknown[]): T[] {
  return uniqueBy(items, (item) => keyOf(item).join('\0'));
}

/** One literal gets one finding from each check: the worst of its uses', and snoozed only if all of them are. */
function judgeAll(search: Search, facts: Facts): { findings: Map<string, PinFinding[]>; unchecked: PinUnchecked[] } {
  const snoozed = (site: Site, check?: string): Snoozed | undefined =>
    snoozeFor(facts.config, matchable(site, check, facts), facts.now);
  const unchecked: PinUnchecked[] = search.gaps.map(({ site, at, reason }) => ({
    ...at,
    reason,
    snoozed: snoozed(site),
  }));
  const others = search.findings.map(({ site, finding }) => ({ ...finding, snoozed: snoozed(site, finding.check) }));
  const findings = new Map<string, PinFinding[]>([
    ['', onePer(others.sort(worstFirst), ({ file, line, summary }) => [file, line, summary])],
  ]);
  for (const [id, uses] of groupBy(search.families.flat(), ({ literal }) => literalId(literal))) {
    const own: PinFinding[] = [];
    for (const use of uses) {
      for (const outcome of judge(use, facts)) {
        const common = { ...use.literal.at, snoozed: snoozed(use, outcome.check) };
        if ('reason' in outcome) unchecked.push({ ...common, reason: outcome.reason });
        else own.push({ ...outcome, ...common });
      }
    }
    findings.set(
      id,
      onePer(own.sort(worstFirst), ({ check }) => [check]),
    );
  }
  return { findings, unchecked };
}

/**
 * What overrides a literal, or is tied to it, may lie outside the paths given. So before anything is proposed for a
 * part of a repository, the decision is made again over all of it.
 */
async function decideSafely(search: Search, facts: Facts, options: PinsOptions): Promise<BumpDecision[]> {
  const decisions = decideBumps(search, facts, options);
  if (!search.isPartial || !decisions.some(({ target }) => valueOf(target))) return decisions;
  const whole = await findPins(new Files(options.cwd, options.exclude), options.paths, true);
  const idOf = ({ uses: [{ literal }] }: BumpDecision): string => literalId(literal);
  const again = groupBy(decideBumps(whole, await gatherFacts(whole.families.flat(), options), options), idOf);
  const target = hold('a file outside the paths given replaces it');
  return [...groupBy(decisions, idOf)].flatMap(
    ([id, own]) => again.get(id) ?? own.map((one) => (valueOf(one.target) ? { ...one, target } : one)),
  );
}

async function survey(
  options: PinsOptions,
  earlier?: Feeds,
): Promise<{ report: PinsReport; files: Files; feeds: Feeds; edits: Edit[] }> {
  options.onProgress?.('Reading files…');
  const files = new Files(options.cwd, options.exclude);
  const search = await findPins(files, options.paths);
  const uses = search.families.flat();
  const facts = await gatherFacts(uses, options, earlier);
  const { findings, unchecked } = judgeAll(search, facts);

  const [bumps, held, edits]: [Bump[], Held[], Edit[]] = [[], [], []];
  for (const { uses: own, target, minor } of await decideSafely(search, facts, options)) {
    const [{ literal }] = own;
    const found = findings.get(literalId(literal)) ?? [];
    // A pin that could not be judged is already listed as unchecked.
    const wasDue = minor || found.some(({ check }) => BUMPED_CHECK_IDS.includes(check));
    if (!target.ok && wasDue) held.push({ ...literal.at, value: literal.text, reason: target.reason });
    if (!target.ok || !target.value || literal.start === undefined) continue;
    bumps.push({ ...pinOf(own), ...target.value, minor, reasons: found.map(({ summary }) => summary) });
    const [from, to] = [literal.text.slice(literal.skip), target.value.to.slice(literal.skip)];
    edits.push({ file: literal.at.file, start: literal.start, from, to });
  }

  const report: PinsReport = {
    schemaVersion: 1,
    generatedAt: options.now.toISOString(),
    filesRead: files.seen.size,
    otherFilesRead: [...files.seen].filter((file) => (fileType(file) ?? 'other') === 'other').length,
    pins: [...groupBy(uses, ({ literal, kind }) => literalId(literal) + kind).values()].map(pinOf).sort(byPlace),
    findings: [...findings.values()].flat().sort(worstFirst),
    unchecked: onePer([...files.unchecked, ...unchecked].sort(awakeFirst), ({ file, line, reason }) => [
      file,
      line,
      reason,
    ]).sort(byPlace),
    skipped: onePer(search.dismissed, ({ file, line }) => [file, line]).sort(byPlace),
    bumps: bumps.sort(byPlace),
    held: held.sort(byPlace),
    written: false,
    notes: facts.feeds.notes,
  };
  return { report, files, feeds: facts.feeds, edits };
}

/** Finds the pins under some paths and judges them. After a write it looks again, and reports what is left. */
export async function checkPins(options: PinsOptions): Promise<PinsReport> {
  const { report, files, feeds, edits } = await survey(options);
  if (!options.write || edits.length === 0) return report;
  writeEdits(files, edits);
  const after = await survey({ ...options, minor: false }, feeds);
  return { ...after.report, bumps: report.bumps, held: report.held, written: true };
}
