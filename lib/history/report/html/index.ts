/** The page for an auditor: one period and one scope. */
import { utcMinute } from '../../../model/time';
import { wholePage } from '../../../scan/report/html/page';
import { figure, tile } from '../../../scan/report/html/parts';
import { markup, type Content, type Markup } from '../../../text/html';
import { plural } from '../../../text/prose';
import type { History } from '../../history';
import { describeScope } from '../../scope';
import { meanShare } from '../../shares';
import { periodOf, whoseRecord } from '../phrases';
import { flawSection, gapSection, openSection, patchSection, ruleSection } from './sections';
import { lowestOf, trendSection } from './trend';

const CONTENTS = {
  share: 'Share',
  patching: 'Time to patch',
  flaws: 'Flaws',
  open: 'Open',
  exceptions: 'Exceptions',
  gaps: 'Gaps',
};

function shareCard({ shares }: History): Markup {
  const [mean, lowest, last] = [
    meanShare(shares),
    lowestOf(shares),
    shares.findLast(({ percent }) => percent !== undefined),
  ];
  const detail =
    lowest && last
      ? markup`<span>of node pools, on average over the period. The lowest was ${lowest.percent}% on <time>${lowest.day}</time>, and the last was ${last.percent}% on <time>${last.day}</time>.</span>`
      : 'No node pool could be judged.';
  return markup`<div class="card share"><h2>Within patch policy</h2><p><strong>${mean === undefined ? '–' : `${mean}%`}</strong> ${detail}</p></div>`;
}

function summaryOf(history: History): Content {
  const { timeToPatch, flaws, flawDays, unchecked, exceptions } = history;
  const { days, patches, onTime } = timeToPatch.sinceRelease;
  const exploited = flaws.filter(({ reasons }) => reasons.includes('exploited'));
  const longest = exploited.reduce((most, { longestDays }) => Math.max(most, longestDays), 0);
  const open = exploited.filter((flaw) => flaw.open > 0).length;
  const exposure =
    exploited.length > 0
      ? `for up to ${plural(longest, 'day')}${open > 0 ? `; ${open} not ended` : ''}`
      : flawDays.unchecked > 0
        ? `not checked on ${plural(flawDays.unchecked, 'day')}`
        : 'none was reported';
  const patched =
    patches > 0
      ? `median since the first missed release; ${figure(onTime)} of ${plural(patches, 'patch', 'patches')} on time`
      : 'no pool was patched';
  const snoozes = exceptions.filter(({ kind }) => kind === 'snooze').length;
  return [
    unchecked.length > 0 &&
      markup`<p class="alert"><b>The record has ${plural(unchecked.length, 'gap')} in this period.</b> <a href="#gaps">See the gaps.</a></p>`,
    markup`<div class="summary">
      ${shareCard(history)}
      ${tile('patching', 'Time to patch', days ? plural(days.median, 'day') : '–', `${patched}${timeToPatch.open > 0 ? `; ${figure(timeToPatch.open)} still overdue` : ''}`)}
      ${tile('flaws', 'Exploited flaws', flawDays.checked + exploited.length > 0 ? figure(exploited.length) : '–', exposure)}
      ${tile('exceptions', 'Exceptions', figure(exceptions.length), `${plural(exceptions.length - snoozes, 'override')}, ${plural(snoozes, 'snooze')}`)}
    </div>`,
  ];
}

export function historyHtml(history: History): string {
  const { period, scans, source, generatedAt, unchecked, flawDays } = history;
  const [who, when, scope] = [
    whoseRecord(history) ?? 'No readable scan',
    periodOf(period.from, period.to),
    describeScope(history.scope),
  ];
  return wholePage({
    heading: 'EKS patch audit',
    subject: [who, when, scope].filter(Boolean).join(' · '),
    lead: markup`<b>${when}</b> · <b>${scope ? `only ${scope}` : 'the whole fleet'}</b> · ${who} · ${plural(scans.count, 'scan')}`,
    contents: CONTENTS,
    blind: unchecked.length > 0 || flawDays.unchecked > 0 || history.shares.some(({ incomplete }) => incomplete),
    main: [
      summaryOf(history),
      trendSection(history),
      patchSection(history),
      flawSection(history),
      openSection(history),
      ruleSection(history),
      gapSection(history),
    ],
    footer: markup`
      <p><b>Method:</b> a node pool is within policy when its image was checked, still gets patches, has no finding for an urgent flaw, and is fewer days behind than its own warning threshold. 
        Snoozed and unchecked pools count against the share. The pools of an account that could not be read are in no figure for those days.</p>
      <p>Flaws are known only for the images and packages that AWS’s advisories cover, on Amazon Linux 2023 and Bottlerocket.</p>
      <p>Made by eks-patchwatch on ${utcMinute(generatedAt)}, from the scans in ${source}. Dates are in UTC.</p>`,
  });
}
