import { withDefaults } from '../../../lib/config/config';
import { snoozeFor } from '../../../lib/config/match';
import { groupBy } from '../../../lib/model/collections';
import { findingId, worstFirst } from '../../../lib/model/finding';
import { ACCOUNTS_LISTING } from '../../../lib/model/scan';
import { HOUR } from '../../../lib/model/time';
import { gapSnooze } from '../../../lib/scan/gap-snooze';
import { decideScan } from '../../../lib/watch/alerts/scan';
import { migrate } from '../../../lib/watch/store/migrations';

export const ACCOUNT = '111122223333';
export const [OTHER, THIRD] = ['444455556666', '777788889999'];
export const START = new Date('2026-07-20T12:00:00Z');
const CHECKS = [
  'ami-behind',
  'ami-end-of-life',
  'ami-age',
  'ami-vulnerable',
  'nodegroup-health',
  'version-support',
  'insight',
  'addon-behind',
];

/** A node group as one scan sees it. `findings` maps a check to a severity, or to the finding's fields. */
export function group(name, findings = {}, fields = {}) {
  const place = { account: ACCOUNT, region: 'eu-west-1', cluster: 'prod', resource: `nodegroup/${name}` };
  const item = {
    ...place,
    status: 'ACTIVE',
    current: '1.35.3-20260415',
    tags: {},
    policy: withDefaults().policy,
    findings,
    ...fields,
  };
  return { ...item, kind: item.resource.split('/')[0] };
}

export const overdue = (name, fields = {}) => group(name, { 'ami-behind': 'warning' }, fields);
export const cluster = (name, fields = {}) => group('', {}, { cluster: name, resource: 'cluster', ...fields });
export const gap = (fields = {}) => ({ account: ACCOUNT, region: 'eu-west-1', reason: 'Access denied', ...fields });

/** What a scan of those resources would give. Whatever a gap covers is neither judged nor listed. */
function scanOfAccount(
  account,
  resources,
  {
    unchecked = [],
    notes = undefined,
    flaws = undefined,
    feeds = undefined,
    unjudged = [],
    images = [],
    regionsOf = {},
  },
  config,
  now,
) {
  const regions = regionsOf[account] ?? config.regions ?? ['eu-west-1'];
  const checks = config.checks ?? CHECKS;
  const covers = (value, own) =>
    !value || value === own || (value.endsWith('/*') && own?.startsWith(value.slice(0, -1)));
  const hidden = (item) =>
    unchecked.some((u) => ['region', 'cluster', 'resource', 'check'].every((key) => covers(u[key], item[key])));
  const places = [{ region: 'eu-west-1', cluster: 'prod' }, ...resources];
  const clusters = [...new Map(places.map((p) => [`${p.region}/${p.cluster}`, p])).values()]
    .filter(({ region }) => regions.includes(region) && !hidden({ region }))
    .map(({ region, cluster: name }) => {
      const own = resources.find((r) => r.resource === 'cluster' && r.region === region && r.cluster === name);
      return own ?? cluster(name, { account, region });
    });
  const seen = resources.filter(
    ({ region, cluster, kind }) => regions.includes(region) && !hidden({ region, cluster, resource: `${kind}/*` }),
  );
  const snoozed = (item) => ({ ...item, snoozed: snoozeFor(config, item, now) });
  const findings = seen.flatMap(({ findings, ...resource }) =>
    Object.entries(findings)
      .filter(([check]) => checks.includes(check))
      .map(([check, fields]) =>
        snoozed({
          ...resource,
          id: findingId(resource, check),
          check,
          summary: '40 days, 3 releases behind',
          fix: `aws eks update-nodegroup-version --cluster-name ${resource.cluster}`,
          fixKind: 'command',
          ...(typeof fields === 'string' ? { severity: fields } : fields),
        }),
      ),
  );
  return {
    report: {
      schemaVersion: 1,
      generatedAt: now.toISOString(),
      account,
      regions,
      checks,
      findings: findings.sort(worstFirst),
      unchecked: unchecked.map(snoozed),
      notes,
      flaws,
      feeds,
      inventory: [...clusters, ...seen.filter(({ resource }) => resource !== 'cluster')],
    },
    judged: seen.flatMap((r) =>
      checks
        .filter((check) => !hidden({ ...r, check }) && (check in r.findings || !unjudged.includes(check)))
        .map((check) => findingId(r, check)),
    ),
    listed: [
      ...regions.filter((region) => !hidden({ region })).map((region) => `${account}/${region}`),
      ...clusters.flatMap(({ region, cluster }) =>
        ['nodegroup', 'karpenter', 'self-managed', 'auto-mode', ...(checks.includes('addon-behind') ? ['addon'] : [])]
          .filter((kind) => !hidden({ region, cluster, resource: `${kind}/*` }))
          .map((kind) => `${account}/${region}/${cluster}/${kind}`),
      ),
    ],
    flapping: ['nodegroup-health'],
    images,
  };
}

/** A gap that is a whole account, or with no account the failed listing of them. */
export const dark = (account = '*', fields = {}) =>
  gap({ account, region: '*', reason: 'The role could not be assumed', fix: 'Create the role.', ...fields });

/** With `accounts` in the settings, each has a cluster `prod`. A failed listing reaches only the deployment's own. */
export function scanOf(resources, options, config, now) {
  const { unchecked = [], nameOf = (id) => `name-${id.slice(0, 4)}` } = options;
  const [resourcesIn, gapsIn] = [resources, unchecked].map((all) => groupBy(all, ({ account }) => account));
  const one = (id) =>
    scanOfAccount(id, resourcesIn.get(id) ?? [], { ...options, unchecked: gapsIn.get(id) }, config, now);
  if (!config.accounts) return one(ACCOUNT);
  const ids = config.accounts.filter((id) => !gapsIn.has('*') || id === ACCOUNT);
  const whole = unchecked.filter(({ account, region }) => region === '*' && [...ids, '*'].includes(account));
  const scans = new Map(ids.flatMap((id) => (whole.some(({ account }) => account === id) ? [] : [[id, one(id)]])));
  const all = (pick) => [...scans.values()].flatMap(pick);
  const base = one(ACCOUNT);
  return {
    ...base,
    report: {
      ...base.report,
      accounts: ids.map((id) => ({ id, name: nameOf(id), regions: scans.get(id)?.report.regions ?? [] })),
      regions: [...new Set(all(({ report }) => report.regions))],
      findings: all(({ report }) => report.findings),
      inventory: all(({ report }) => report.inventory),
      unchecked: [
        ...whole.map((item) => ({ ...item, snoozed: gapSnooze(config, item, base.report.checks, now) })),
        ...all(({ report }) => report.unchecked),
      ],
    },
    judged: all(({ judged }) => judged),
    listed: [...(gapsIn.has('*') ? [] : [ACCOUNTS_LISTING]), ...all(({ listed }) => listed)],
  };
}

/** A state as format version 1 held it. */
function asVersion1(state) {
  const without = (key) => (item) => Object.fromEntries(Object.entries(item).filter(([name]) => name !== key));
  const marked = (routes) => routes && true;
  const gapOf = (item) => ({ ...item, announcedTo: item.announcedTo?.[0], inDigest: marked(item.inDigest) });
  return {
    ...without('readAccounts')(state),
    open: state.open.map((item) => ({ ...item, inDigest: marked(item.inDigest), withheld: marked(item.withheld) })),
    gaps: state.gaps.map(gapOf),
    dormantGaps: state.dormantGaps?.map(gapOf),
    resources: state.resources?.map(without('account')),
    images: state.images.map(without('accounts')),
    clusterTags: Object.fromEntries(Object.entries(state.clusterTags).map(([key, tags]) => [key.slice(13), tags])),
  };
}

/** A deployment's scans, one after another, with its state stored as JSON in between. */
export function timeline(settings = {}) {
  const line = {
    now: new Date(START.getTime() - 6 * HOUR),
    settings,
    state: undefined,
    notices: [],
    scan(resources = [], { hours = 6, startedAt = undefined, ...rest } = {}) {
      line.now = new Date(line.now.getTime() + hours * HOUR);
      const config = withDefaults(line.settings);
      const context = {
        config,
        account: ACCOUNT,
        now: line.now,
        amiTopic: 'unavailable',
        noticesFor: () => line.notices,
      };
      const decision = decideScan(line.state, scanOf(resources, rest, config, startedAt ?? line.now), context);
      const { state, alerts } = JSON.parse(JSON.stringify(decision));
      line.state = state;
      return alerts;
    },
    /** Leaves in the state only the fields that the first release stored. */
    upgrade() {
      const { sequence, startedAt, finishedAt, open, gaps, digests, images, clusterTags, gauges } = line.state;
      line.state = { sequence, startedAt, finishedAt, open, gaps, digests, images, clusterTags, gauges };
      return line.migrate();
    },
    /** Takes the state through format version 1. */
    migrate() {
      line.state = migrate('scan', asVersion1(line.state), 1, ACCOUNT);
      return line;
    },
    /** The next scan's alerts, as `route: change account name`, where an account is its first digit. */
    heard(resources = [], options = {}) {
      return line
        .scan(resources, options)
        .flatMap(({ route, items, coverage }) =>
          [
            ...items.flatMap(({ findings }) => findings),
            ...[...coverage.items, ...(coverage.ended ?? [])].flatMap(({ change, unchecked }) =>
              unchecked.map((item) => ({ ...item, change })),
            ),
          ].map(
            (it) =>
              `${route}: ${it.change} ${it.account[0]} ${(it.resource ?? it.cluster ?? it.region).split('/').at(-1)}`,
          ),
        );
    },
    /** The next scan's alerts, as `change name` for each finding and gap. */
    news(resources = [], options = {}) {
      return line
        .scan(resources, options)
        .flatMap(({ items, coverage }) => [
          ...items.flatMap(({ findings }) => findings).map((f) => `${f.change} ${f.resource.split('/').at(-1)}`),
          ...[...coverage.items, ...(coverage.ended ?? [])].flatMap(({ change, unchecked }) =>
            unchecked.map((u) => `${change} ${u.resource ?? u.cluster ?? u.region}`),
          ),
        ]);
    },
  };
  return line;
}

/** A timeline whose first digest, about those resources, is behind it. */
export function deployed(resources = [], settings = {}) {
  const line = timeline(settings);
  line.scan(resources);
  return line;
}
