/** What an incident says. Its summary is read out on a phone, and its details at a keyboard. */
import { HEALTH_CHECK } from '../../config/match';
import { URGENCY_WORDS } from '../../cve/words';
import type { HealthNotice } from '../../model/alert';
import { unique } from '../../model/collections';
import { locationId, type Finding, type Link } from '../../model/finding';
import type { IncidentText } from '../../model/incident';
import { worstSeverity, type Severity } from '../../model/severity';
import { blockersAmong } from '../../scan/blocked';
import { drainCommand } from '../../scan/fixes/commands';
import { partsOfFix, placeOf } from '../../text/findings';
import { plural, someOf, truncate } from '../../text/prose';
import { shellCommand } from '../../text/shell';
import type { Setting } from './compose';
import type { AlertContext } from './decision';
import { withDrain } from './drains';
import { noticeLinks } from './health-link';
import { bytesOf, shortFinding } from './shorten';

/** Bytes of JSON for a list in the details. A whole incident must fit in one alert. */
const LIST_BYTES = { long: 100_000, short: 20_000 };
/** These keep the place and the account within PagerDuty's limit on a summary. */
const LONGEST = { what: 400, place: 300, name: 100 };

type AccountLabel = (account: string) => string;

/** As many lines as fit, and then how many of the `count` things are left out. */
function listOf(lines: readonly string[], bytes: number, count = lines.length): string[] {
  let left = bytes;
  const shown = lines.filter((line) => (left -= bytesOf(line) + 1) >= 0);
  return shown.length < count ? [...shown, `and ${count - shown.length} more`] : shown;
}

/** Names the deployment's own account by `accountName`, and others as AWS Organizations does. */
export function accountLabels(
  context: Pick<AlertContext, 'account' | 'config'>,
  names?: ReadonlyMap<string, string>,
): AccountLabel {
  return (account) => {
    const name = (account === context.account ? context.config.accountName : undefined) ?? names?.get(account);
    return name ? `${truncate(name, LONGEST.name)} (${account})` : `account ${account}`;
  };
}

function accountsOf(items: readonly { readonly account: string }[], label: AccountLabel): string {
  const accounts = unique(items.map(({ account }) => account));
  return someOf(accounts.slice(0, 3).map(label), 3, accounts.length);
}

export function findingTexts(setting: Setting): {
  ofFinding(finding: Finding): IncidentText;
  ofFlaw(flaw: string, findings: readonly Finding[]): IncidentText;
} {
  const { sight, open, flaws, drains, reportUrl, names } = setting;
  const label = accountLabels(setting, names);
  const blockerOf = blockersAmong([...open.map(({ finding }) => finding), ...sight.report.findings]);
  const report: Link[] = reportUrl ? [{ label: 'report of the scan', url: reportUrl }] : [];
  const where = (finding: Finding): string =>
    `${truncate(placeOf(finding), LONGEST.place)} in ${finding.region}, ${label(finding.account)}`;
  const flawLine = (id: string): string => {
    const reasons = flaws.get(id)?.reasons.map((reason) => URGENCY_WORDS[reason]) ?? [];
    return reasons.length > 0 ? `${id} (${reasons.join(', ')})` : id;
  };
  const blocked = (finding: Finding): string | undefined => {
    const blocker = blockerOf(finding);
    return blocker && `The update would fail: ${truncate(blocker.summary, LONGEST.what)}`;
  };

  return {
    ofFinding(whole) {
      const finding = shortFinding(withDrain({ ...whole, tags: {}, change: 'open' }, drains));
      const { summary, severity, check, current, recommended, deadline, notes, drain, links = [] } = finding;
      const { advice, command } = partsOfFix(finding);
      return {
        summary: `${where(whole)}: ${truncate(summary, LONGEST.what)}`,
        severity,
        source: locationId(finding),
        check,
        details: {
          blocked: blocked(whole),
          drain: drain?.summary,
          advice,
          command,
          'run in': command && label(finding.account),
          'check the drain first': drain?.command,
          current,
          recommended,
          deadline,
          flaws: whole.cves && listOf(whole.cves.map(flawLine), LIST_BYTES.short),
          notes,
        },
        links: [...links, ...report],
      };
    },

    ofFlaw(flaw, findings) {
      const cves = unique(findings.flatMap((finding) => finding.cves ?? []));
      // The pools may be rid of the first flaw, and still exposed to another.
      const lead = cves.includes(flaw) ? flaw : (cves[0] ?? flaw);
      const further = cves.length > 1 ? ` and ${plural(cves.length - 1, 'other flaw')}` : '';
      const pools = plural(findings.length, 'node pool');
      const fixes = findings.map((finding) => {
        const { advice, command } = partsOfFix(finding);
        const outlook = drains?.get(locationId(finding))?.summary;
        const warnings = [blocked(finding), outlook].flatMap((text) => (text ? ` [${text}]` : []));
        return `${where(finding)}${warnings.join('')}: ${[advice, command].filter(Boolean).join(' ')}`;
      });
      return {
        summary: `${pools} exposed to ${flawLine(lead)}${further}, in ${accountsOf(findings, label)}`,
        severity: worstSeverity(findings.map(({ severity }) => severity)),
        source: flaw,
        check: findings[0]?.check ?? '',
        details: {
          grouped: 'This one incident stands for all of these pools, and is resolved when the last is mended.',
          flaws: listOf(cves.map(flawLine), LIST_BYTES.short),
          pools: listOf(findings.map(where), LIST_BYTES.long),
          'check each drain first': findings[0] && `As in: ${drainCommand(findings[0])}`,
          'fixes, each to run in the account that it names': listOf(fixes, LIST_BYTES.short),
        },
        links: report,
      };
    },
  };
}

/** One notice, as one or more accounts got it. */
export function noticeText(
  notices: readonly [HealthNotice, ...HealthNotice[]],
  severity: Severity,
  label: AccountLabel,
): IncidentText {
  const [{ eventArn, code, region, deadline, versions, description }] = notices;
  const count = notices.reduce((sum, { clusterCount }) => sum + clusterCount, 0);
  const clusters = notices.flatMap(({ account, clusters }) => clusters.map((cluster) => ({ account, ...cluster })));
  const names = someOf(unique(clusters.map(({ cluster }) => cluster)), 3);
  const what = deadline ? `${versions ?? 'EKS'} has a deadline on ${deadline}` : truncate(code, LONGEST.name);
  const affected = count > 0 ? ` for ${plural(count, 'cluster')} (${names})` : '';
  const accounts = accountsOf(notices, label);
  const lines = clusters.map((item) => `${item.cluster} in ${item.region}, ${label(item.account)}`);
  return {
    summary: `AWS Health: ${what}${affected} in ${truncate(region, LONGEST.name)}, ${accounts}`,
    severity,
    source: truncate(eventArn, LONGEST.place),
    check: HEALTH_CHECK,
    details: {
      description,
      deadline,
      accounts: listOf(unique(notices.map(({ account }) => label(account))), LIST_BYTES.short),
      clusters: count > 0 ? listOf(lines, LIST_BYTES.long, count) : undefined,
      command: deadline && shellCommand(['patchwatch', 'scan', '--region', region]),
      'run in': deadline && accounts,
    },
    links: noticeLinks(notices[0]),
  };
}
