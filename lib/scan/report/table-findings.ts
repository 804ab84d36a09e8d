/** The findings of the terminal's report, an item for each cause. */
import { isFlawFinding } from '../../model/alert';
import { groupBy } from '../../model/collections';
import { locationId, type Finding, type Snoozed } from '../../model/finding';
import { siteOf, type Naming } from '../../text/accounts';
import { fixIn, placeOf, snoozeOf } from '../../text/findings';
import { plural, truncate } from '../../text/prose';
import { alignColumns, commandLine, paragraph, type Screen } from '../../text/terminal';
import { wantsImage } from './flaws';
import { changeOf } from './phrases';

/** Wide enough for the longest label, UNCHECKED. */
export const indent = 10;
/** Up to so many resources, an item gives each its own command. */
const MOST_COMMANDS = 3;
/** A reference to earlier advice keeps so much of it, and is made only if it saves as much. */
const REMINDER = 30;

type Group = readonly [Finding, ...Finding[]];

function flagOf({ estimated }: Finding): string {
  return estimated ? 'estimated' : '';
}

export function snoozeNote(snoozed: Snoozed | undefined): string[] {
  return snoozed ? [snoozeOf(snoozed)] : [];
}

interface Detail {
  readonly kind: 'prose' | 'command' | 'aside';
  readonly text: string;
  /** Above a command. The same command in two accounts is two things to do. */
  readonly runIn?: string;
  /** It is a note or a fix, and not a fact about the resource. */
  readonly isAdvice?: boolean;
}

function isAmong(details: readonly Detail[], { text, runIn }: Detail): boolean {
  return details.some((other) => other.text === text && other.runIn === runIn);
}

/** Advice may end in a command, which must not be wrapped either. */
function fixOf(naming: Naming, finding: Finding): Detail[] {
  const { advice, command, runIn } = fixIn(naming, finding);
  return [
    ...(advice === undefined ? [] : [{ kind: 'prose', text: `Fix: ${advice}`, isAdvice: true } as const]),
    ...(command === undefined ? [] : [{ kind: 'command', text: command, runIn } as const]),
  ];
}

function detailsOf(naming: Naming, finding: Finding): Detail[] {
  const { summary, notes = [], snoozed } = finding;
  const versions = changeOf(finding) ?? [];
  return [
    ...[summary, versions].flat().map((text): Detail => ({ kind: 'prose', text })),
    ...notes.map((text): Detail => ({ kind: 'prose', text, isAdvice: true })),
    ...snoozeNote(snoozed).map((text): Detail => ({ kind: 'aside', text })),
    ...fixOf(naming, finding),
  ];
}

function detailLines(screen: Screen, details: readonly Detail[], indent: number): string[] {
  return details.flatMap(({ kind, text, runIn }) =>
    kind === 'command'
      ? [...(runIn ? paragraph(screen, runIn, { indent, tone: 'faint' }) : []), commandLine(screen, text, indent)]
      : paragraph(screen, text, { indent, tone: kind === 'aside' ? 'faint' : undefined }),
  );
}

/** How the items of one report are folded. Absent when everything is to be shown. */
interface Folding {
  /** The advice that has been given, and for whom. */
  readonly said: Map<string, string>;
}

/** Advice that has been given before shrinks to its first words, and to the name of the resource that has it in full. */
function fresh(details: readonly Detail[], whom: string, folding: Folding | undefined): Detail[] {
  if (!folding) return [...details];
  return details.map((detail) => {
    const { isAdvice, text } = detail;
    if (!isAdvice) return detail;
    const earlier = folding.said.get(text);
    if (earlier === undefined) folding.said.set(text, whom);
    const short = `${truncate(text, REMINDER).replace(/ \S*…$/, '…')} (as for ${earlier ?? ''})`;
    return earlier !== undefined && short.length + REMINDER <= text.length ? { kind: 'aside', text: short } : detail;
  });
}

/** What all the findings say is said once, and each then gets a row with what is its own. */
function findingBlock(screen: Screen, naming: Naming, findings: Group, leads: boolean, folding?: Folding): string[] {
  const [first] = findings;
  const own = first.snoozed
    ? ({ text: 'SNOOZED', tone: 'faint' } as const)
    : { text: first.severity.toUpperCase(), tone: first.severity };
  const label = leads ? own : ({ text: '  also', tone: first.severity } as const);
  const title = (...parts: string[]): string[] =>
    paragraph(screen, [...parts, first.snoozed ? first.severity : ''].filter(Boolean).join(' · '), {
      indent,
      label,
      tone: 'strong',
    });
  const whom = (finding: Finding): string => `${placeOf(finding)} · ${siteOf(naming, finding)}`;
  if (findings.length === 1) {
    return [
      ...title(placeOf(first), siteOf(naming, first), first.check, flagOf(first)),
      ...detailLines(screen, fresh(detailsOf(naming, first), whom(first), folding), indent),
    ];
  }
  const details = findings.map((finding) => detailsOf(naming, finding));
  const shared = detailsOf(naming, first).filter((detail) => details.every((own) => isAmong(own, detail)));
  const rows = alignColumns(findings.map((finding) => [placeOf(finding), siteOf(naming, finding), flagOf(finding)]));
  const owns = details.map((all) => all.filter((detail) => !isAmong(shared, detail)));
  // Commands that differ only in whom they name.
  const plain = folding ? owns.filter(([only, other]) => only?.kind === 'command' && !other) : [];
  const likewise = new Set(plain.length > MOST_COMMANDS ? plain.slice(1) : []);
  return [
    ...title(plural(findings.length, 'resource'), first.check),
    ...detailLines(screen, fresh(shared, whom(first), folding), indent),
    ...owns.flatMap((own, i) => [
      ...paragraph(screen, rows[i] ?? '', { indent, tone: 'strong' }),
      ...(likewise.has(own) ? [] : detailLines(screen, fresh(own, whom(findings[i] ?? first), folding), indent + 2)),
    ]),
    ...(likewise.size > 0
      ? paragraph(screen, 'The others take a like command: --all prints each.', { indent, tone: 'faint' })
      : []),
  ];
}

/** One cause is one item, whichever checks found it, and so is a pool with a flaw that is also behind. Folded, so are pools that are alike. */
function itemsOf(findings: readonly Finding[], all: boolean): Group[] {
  const likeness = ({ check, severity, summary, current, recommended, snoozed }: Finding): string =>
    JSON.stringify([check, severity, summary, current, recommended, snoozed]);
  const alike = groupBy(all ? [] : findings, likeness);
  const keyOf = (finding: Finding): string => {
    if (finding.cause !== undefined) return [finding.cause, !finding.snoozed].join();
    return (alike.get(likeness(finding))?.length ?? 0) > MOST_COMMANDS ? likeness(finding) : finding.id;
  };
  const flaws = groupBy(
    findings.filter((finding) => isFlawFinding(finding) && !finding.snoozed),
    locationId,
  );
  const items = groupBy(findings, (finding) => {
    const follows = wantsImage(finding) && !finding.snoozed && finding.cause === undefined;
    return keyOf((follows ? flaws.get(locationId(finding))?.[0] : undefined) ?? finding);
  });
  return [...items.values()];
}

/** Within an item, the check that names the deadline leads. */
export function findingBlocks(screen: Screen, naming: Naming, findings: readonly Finding[], all: boolean): string[][] {
  const folding = all ? undefined : { said: new Map<string, string>() };
  return itemsOf(findings, all).map((item) => {
    const led = item.toSorted((a, b) => Number(a.deadline === undefined) - Number(b.deadline === undefined));
    const parts = groupBy(led, ({ check, severity }) => `${check} ${severity}`);
    return [...parts.values()].flatMap((part, i) => findingBlock(screen, naming, part, i === 0, folding));
  });
}
