import fc from 'fast-check';
import { A, B, C, exposed, flaw, NEW, note, outage, watching } from '../alerts/flaws';
import { ACCOUNT, gap, group, overdue, timeline } from '../alerts/timeline';

const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const base = { schemaVersion: 1, account: ACCOUNT, accountName: 'acme-prod', route: 'team', severity: 'info' };

export const healthAlert = (notice = {}) => ({
  ...base,
  kind: 'health',
  change: 'opened',
  severity: 'warning',
  title: 'AWS Health: Kubernetes 1.31 ends',
  notice: {
    eventArn: 'arn:aws:health:eu-west-1::event/EKS/1',
    code: 'AWS_EKS_PLANNED_LIFECYCLE_EVENT',
    account: ACCOUNT,
    region: 'eu-west-1',
    deadline: '2026-11-26',
    daysLeft: 90,
    description: 'Standard support ends.\n\nPlease upgrade.',
    clusters: [{ cluster: 'prod', region: 'eu-west-1' }],
    clusterCount: 1,
    ...notice,
  },
});

export const releaseAlert = (text = 'AL2023_x86_64_STANDARD') => ({
  ...base,
  kind: 'release',
  title: 'New release of Amazon Linux 2023',
  notesUrl: 'https://example.com/notes',
  images: many(9, (i) => ({ region: `r${i}`, amiType: text, kubernetesVersion: '1.35', releaseVersion: NEW })),
});

export const testAlert = { ...base, kind: 'test', title: 'A test from patchwatch doctor' };

export const alarm = (text = 'The scan is failing.') => ({
  AlarmName: 'patchwatch-ScanFailing',
  AlarmDescription: text,
  AWSAccountId: ACCOUNT,
  NewStateValue: 'ALARM',
  NewStateReason: text,
});

/** A flaw, a blocker, a drain, a snooze, an ending, a gap and a stale feed. */
export function digest() {
  const snoozes = [{ match: { resource: 'nodegroup/asleep' }, until: '2027-01-01', reason: 'Freeze' }];
  const line = watching({ accountName: 'acme-prod', snoozes });
  line.scan([overdue('batch')]);
  const links = [{ label: 'release notes', url: 'https://example.com/notes?a=1&b=2' }];
  const late = group('late', { 'ami-behind': { severity: 'critical', recommended: NEW, links } });
  const fleet = [exposed('web', [A, C]), exposed('api', [A, C]), late, overdue('asleep')];
  const [alert] = line.scan([...fleet, group('batch', {}, { current: NEW })], {
    ...outage(),
    unchecked: [gap({ cluster: 'dark' })],
    hours: 168,
  });
  const blocker = { summary: 'no free addresses', advice: 'Add a subnet, or set `maxUnavailable` to 1.' };
  Object.assign(
    alert.items.flatMap(({ findings }) => findings).find(({ resource }) => resource === 'nodegroup/late'),
    { blocker },
  );
  return { ...alert, reportUrl: 'https://example.com/report' };
}

export const everyKind = () => [digest(), healthAlert(), releaseAlert(), testAlert];

const PIECES = [
  '<at>Ann</at>',
  '[AWS](https://evil.example)',
  '**b** _i_',
  '{{DATE(2026-01-01T00:00:00Z)}}',
  '\n    aws forged\n',
  '\r\u2028\x85✅ forged',
  '\x1b[2J\u202e',
  '"\\'.repeat(150),
  '語'.repeat(400),
  'a\n'.repeat(600),
];

export const hostileText = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 4 })
  .map((parts) => `x${parts.join('')}`);

/** An alert of each kind, with that text wherever others can write, about so many pools of each sort. */
export function alertsWith(text, pools) {
  const flaws = [A, B, C].map((id, i) => flaw(id, 'exploited', { packages: many(4, (p) => `${i}${p}${text}`) }));
  const finding = { severity: 'warning', summary: text, fix: text, fixKind: 'advice', notes: [text, `${text}2`] };
  const fleet = many(pools, (i) => [
    group(`a${i}${text}`, { 'ami-behind': { ...finding, recommended: text } }, { cluster: text, current: text }),
    exposed(`b${i}`, [A, B, C].slice(i % 3), 'warning', { cluster: text }),
  ]).flat();
  const scans = timeline({ accountName: text }).scan(fleet, {
    ...outage({ failure: text }),
    flaws,
    notes: [note('hybrid-nodes', { cluster: text }), note('flaws-unknown', { text })],
    unchecked: many(pools, (i) => gap({ cluster: `dark${i}${text}`, reason: `${i}${text}` })),
  });
  const clusters = many(pools, (i) => ({ cluster: `${i}${text}`, region: text }));
  return [
    ...scans,
    { ...scans[0], accountNames: { [ACCOUNT]: text } },
    healthAlert({ description: text, versions: text, code: text, clusters, clusterCount: pools }),
    { ...releaseAlert(text), title: text, notesUrl: `https://example.com/${text}` },
  ];
}

/** The words of a Slack message, without its markup and the labels of its links. */
export function wordsOf({ blocks }) {
  const text = blocks.flatMap((block) => (block.elements ?? [block.text]).map(({ text }) => text)).join(' ');
  return text.replace(/<https[^>]*>/g, '').match(/[\p{L}\d][\w./-]*[\p{L}\d]/gu);
}
