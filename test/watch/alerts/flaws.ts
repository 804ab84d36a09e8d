import { renderAlert } from '../../../lib/watch/delivery/slack/render';
import { ACCOUNT, group, timeline } from './timeline';

export const [A, B, C] = ['CVE-2026-1001', 'CVE-2026-1002', 'CVE-2026-1003'];
export const NEW = '1.35.6-20260714';

export const flaw = (id, reason = 'exploited', fields = {}) => ({
  id,
  reasons: [reason],
  exploitedSince: reason === 'exploited' ? '2026-07-18' : undefined,
  packages: ['kernel6.12'],
  ...fields,
});

/** A node group with these flaws, and with its lag at this severity. */
export function exposed(name, cves = [A], lag = 'info', fields = {}) {
  const shared = { fix: `aws eks update-nodegroup-version --nodegroup-name ${name}`, recommended: NEW, daysBehind: 4 };
  const behind = {
    ...shared,
    severity: lag,
    updateFixes: { cves: 41, exploited: 1 },
    notes: ['The update fixes 41 CVEs, 1 known exploited.'],
  };
  const vulnerable = { ...shared, severity: 'critical', summary: `exposed to ${cves[0]}`, cves };
  return group(name, { 'ami-behind': behind, ...(cves.length > 0 && { 'ami-vulnerable': vulnerable }) }, fields);
}

export const note = (code, fields = {}) => ({ account: ACCOUNT, region: 'eu-west-1', code, text: '', ...fields });

/** The options of a scan in which a feed failed. */
export const outage = (status = {}) => ({
  unjudged: ['ami-vulnerable'],
  feeds: [{ feed: 'amazonLinux', failure: 'the feed answered HTTP 503', ...status }],
  notes: [note('flaws-unchecked')],
});

export const textsOf = (alert) =>
  renderAlert(alert).blocks.flatMap((block) => (block.elements ?? [block.text]).map(({ text }) => text));
export const shown = (alert) => textsOf(alert).join('\n');

/** A timeline past its first digest. Unless a scan says otherwise, A and B are exploited and C is rated Critical. */
export function watching(settings = {}) {
  const line = timeline(settings);
  const { scan } = line;
  line.scan = (resources, options) => scan(resources, { flaws: [flaw(A), flaw(B), flaw(C, 'critical')], ...options });
  line.scan([group('web')]);
  return Object.assign(line, {
    titles: (resources, options) => line.scan(resources, options).map(({ title }) => title),
    slack: (resources, options) => line.scan(resources, options).map(shown).join('\n'),
  });
}
