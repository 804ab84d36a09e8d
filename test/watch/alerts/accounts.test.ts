import { HOUR } from '../../../lib/model/time';
import { note } from './flaws';
import { ACCOUNT, cluster, dark, deployed, gap, group, OTHER, overdue, THIRD, timeline } from './timeline';

const BOTH = { accounts: [ACCOUNT, OTHER] };
const NEWER = { current: '1.35.6-20260714' };
const WEEK = { hours: 168 };
const there = { account: OTHER };
const fleet = [overdue('web'), overdue('web', there)];
const titles = (alerts) => alerts.map(({ title }) => title);
const twice = (line, resources, options) => [1, 2].flatMap(() => line.heard(resources, options));

test('groups of one name in two accounts open and end apart, in one message that names their accounts', () => {
  const line = deployed([], { accounts: [ACCOUNT, OTHER, THIRD] });
  expect(line.scan(fleet)).toMatchObject([
    { title: '2 node groups overdue', account: ACCOUNT, coverage: { clusters: 3, accounts: 3, accountsRead: 3 } },
  ]);
  const [alert] = line.scan([fleet[0], group('web', {}, { ...there, ...NEWER })]);
  expect(alert.items).toMatchObject([{ findings: [{ change: 'patched', account: OTHER }] }]);
  expect(alert.accountNames).toEqual({ [ACCOUNT]: 'name-1111', [OTHER]: 'name-4444' });
});

test('a failed listing does not count as a listing, by which Health notices would be dropped', () => {
  const line = deployed(fleet, BOTH);
  const { accountsListedAt, startedAt } = line.state;
  line.scan(fleet, { unchecked: [dark()] });
  expect([accountsListedAt, line.state.accountsListedAt]).toEqual([startedAt, startedAt]);
  expect(line.state.startedAt).not.toBe(startedAt);
});

test('a deployment without accounts says nothing of them', () => {
  const [alert] = timeline().scan(fleet);
  expect([alert.accountNames, alert.coverage]).toEqual([
    undefined,
    { clusters: 1, checked: 1, unchecked: 0, items: [] },
  ]);
});

describe.each([
  ['an unchecked account', dark(OTHER), '4', '1 account', { accounts: 2, accountsRead: 1 }],
  ['a failed listing', dark(), '*', 'the list of accounts', { accountsUnlisted: true }],
])('%s', (_, trouble, digit, words, counts) => {
  const blind = { unchecked: [trouble] };

  test('is told once with its fix, counts for the alarm, resolves nothing, and is told when it returns', () => {
    const line = deployed(fleet, BOTH);
    expect(line.scan(fleet, blind)).toEqual([]);
    expect(line.scan(fleet, blind)).toMatchObject([
      {
        title: `Coverage lost for ${words}`,
        severity: 'warning',
        coverage: { ...counts, items: [{ unchecked: [trouble] }] },
      },
    ]);
    expect(line.heard(fleet, { ...blind, hours: 72 })).toEqual([]);
    expect(line.state.gauges).toMatchObject({ UncheckedScans: 3, OverduePools: 2 });
    expect(line.heard(fleet)).toEqual([`default: regained ${digit} *`]);
    expect(line.state.gauges.UncheckedScans).toBe(0);
  });

  test('leaves gaps, resources, tags, images and names as they stood, however long it lasts', () => {
    const image = { region: 'eu-west-1', amiType: 'BOTTLEROCKET_x86_64', kubernetesVersion: '1.35' };
    const tagged = [cluster('prod', { ...there, tags: { env: 'prod' } }), overdue('web', { ...there, ...image })];
    const line = deployed(tagged, BOTH);
    const denied = { unchecked: [gap({ ...there, cluster: 'prod', resource: 'addon/*' })], images: [image] };
    expect(twice(line, tagged, denied)).toEqual(['default: lost 4 *']);
    const kept = () => {
      const { open, resources, clusterTags, images, accounts } = line.state;
      return { open, resources, clusterTags, images, accounts };
    };
    const before = kept();
    twice(line, tagged, { ...blind, hours: 400 });
    expect(kept()).toEqual(before);
    expect(line.heard(tagged, denied)).toEqual([`default: regained ${digit} *`]);
    expect(titles(line.scan(tagged))).toEqual(['Coverage regained']);
    expect(line.state.images).toEqual([]);
  });

  test('keeps a digest from passing for the whole truth', () => {
    const digest = (resources) => titles(deployed(resources, BOTH).scan(resources, { ...blind, ...WEEK }));
    expect([...digest([]), ...digest(fleet)]).toEqual([
      'Weekly digest: not everything could be checked',
      `Weekly digest: 2 node groups overdue, ${words} unchecked`,
    ]);
  });

  test("does not hold back another account's news", () => {
    const line = deployed([], BOTH);
    twice(line, [], blind);
    const unchecked = [trouble, gap({ cluster: 'ci' })];
    expect([line.heard(fleet, { unchecked }), line.heard(fleet, { unchecked })]).toEqual([
      ['default: opened 1 web'],
      ['default: lost 1 ci'],
    ]);
  });
});

describe('an unchecked account', () => {
  const blind = { unchecked: [dark(OTHER)] };

  test('can be snoozed by its id', () => {
    const line = deployed([], { ...BOTH, snoozes: [{ match: there, until: '2027-01-01', reason: 'Closing' }] });
    expect([twice(line, [], blind), line.state.gauges.UncheckedScans]).toEqual([[], 0]);
    expect(titles(line.scan([group('web')], { ...blind, ...WEEK }))).toEqual([
      'Weekly digest: all is well but for 1 snoozed',
    ]);
  });

  test("goes to its own route, and leaves another account's route well", () => {
    const route = (name, account) => ({ name, type: 'slack', parameter: `/${name}`, match: { account } });
    const line = deployed([], { ...BOTH, routes: [route('ours', ACCOUNT), route('theirs', OTHER)] });
    expect(twice(line, [], blind)).toEqual(['theirs: lost 4 *']);
    expect(titles(line.scan([], { ...blind, ...WEEK })).slice(0, 2)).toEqual([
      'Weekly digest: all is well',
      'Weekly digest: not everything could be checked',
    ]);
  });

  test('is back when any region is, and what is still unread is then told', () => {
    const line = deployed([], BOTH);
    twice(line, [], blind);
    expect(line.heard([], { unchecked: [gap(there)] })).toEqual([]);
    expect(line.heard([], { unchecked: [gap({ ...there, cluster: 'prod' })] })).toEqual([
      'default: lost 4 prod',
      'default: regained 4 *',
    ]);
  });

  test('stays unchecked through a failed listing, and is not told again', () => {
    const line = deployed([], BOTH);
    twice(line, [], blind);
    expect(twice(line, [], { unchecked: [dark()] })).toEqual(['default: lost * *']);
    expect(twice(line, [], blind)).toEqual(['default: regained * *']);
  });
});

describe('an account that leaves', () => {
  test.each([{ accounts: [ACCOUNT] }, {}])('for %j is unwatched at once, and forgotten', (settings) => {
    const line = deployed(fleet, BOTH);
    twice(line, fleet, { unchecked: [dark(OTHER)] });
    line.settings = settings;
    expect(titles(line.scan(fleet))).toEqual(['1 no longer watched, 1 account no longer watched, 1 still overdue']);
    expect(JSON.stringify(line.state)).not.toContain(OTHER);
  });

  test('is still named in its last message', () => {
    const line = deployed(fleet, BOTH);
    line.settings = { accounts: [ACCOUNT] };
    expect(line.scan(fleet)[0].accountNames[OTHER]).toBe('name-4444');
  });

  test("may be the deployment's own", () => {
    const line = deployed(fleet);
    line.settings = { accounts: [OTHER] };
    expect(line.heard(fleet)).toEqual(['default: opened 4 web', 'default: unwatched 1 web']);
  });
});

test('a region is unwatched in the account that no longer has it, and in no other', () => {
  const line = deployed(fleet, BOTH);
  expect(line.heard(fleet, { regionsOf: { [OTHER]: ['us-east-1'] } })).toEqual(['default: unwatched 4 web']);
});

test('a young cluster waits for a second scan, unless its account is read for the first time', () => {
  const line = deployed([], BOTH);
  line.settings = { accounts: [ACCOUNT, OTHER, THIRD] };
  line.scan([], { unchecked: [dark(THIRD)] });
  const createdAt = new Date(line.now.getTime() + HOUR).toISOString();
  const young = [OTHER, THIRD].flatMap((account) => [
    cluster('ci', { account, createdAt }),
    overdue('web', { account, cluster: 'ci' }),
  ]);
  expect([line.heard(young), line.heard(young)]).toEqual([['default: opened 7 web'], ['default: opened 4 web']]);
});

test('a group is not replaced by a new one in another account', () => {
  const line = deployed([overdue('blue')], BOTH);
  const green = [group('green', {}, { ...there, ...NEWER })];
  expect(titles([...line.scan(green), ...line.scan(green, { hours: 48 })])).toEqual(['1 removed']);
});

test('a digest says in which accounts flaws are unknown and nodes unjudged', () => {
  const notes = [
    note('flaws-unknown', { ...there, text: 'Windows is not covered.' }),
    note('flaws-unknown', { account: THIRD, region: '*', text: 'It holds in many.', names: [THIRD, OTHER] }),
    note('hybrid-nodes', { cluster: 'prod' }),
    note('hybrid-nodes', { ...there, cluster: 'prod' }),
  ];
  const [{ advisories, leftOut }] = timeline(BOTH).scan(fleet, { notes });
  expect(advisories.unknown.texts).toEqual([`In name-4444 (${OTHER}): Windows is not covered.`, 'It holds in many.']);
  expect(leftOut).toMatchObject([{ count: 2, clusters: [{ account: ACCOUNT }, there] }]);
});

test('with hundreds of accounts, an alert fits SNS, names all that it lists, and has one item for one reason', () => {
  const accounts = Array.from({ length: 900 }, (_, i) => String(1e11 + i));
  const [lost, back, read] = [accounts.slice(0, 200), accounts.slice(200, 400), accounts.slice(400)];
  const nameOf = () => '語'.repeat(128);
  const denied = (ids) => ids.map((id) => dark(id, { reason: `Cannot assume arn:aws:iam::${id}:role/Read` }));
  const groups = (name, findings) => read.map((account) => group(name, findings, { account }));
  const line = timeline({ accounts });
  const odd = read.map((account) => gap({ account, cluster: 'ci', reason: `Reason ${account.slice(-3)}` }));
  line.scan(groups('old', { insight: 'warning' }), { unchecked: denied(back), nameOf });
  line.scan(groups('old', { insight: 'warning' }), { unchecked: denied([...back, ...lost]), nameOf });
  const next = [...groups('old', {}), ...groups('web', { 'ami-behind': 'warning' })];
  const [alert, ...others] = line.scan(next, { unchecked: [...odd, ...denied(lost)], nameOf, ...WEEK });

  expect([Buffer.byteLength(JSON.stringify(alert)) < 240_000, others]).toEqual([true, []]);
  expect(alert.title).toBe(
    'Weekly digest: 500 node groups overdue, 500 fixed, coverage lost for 200 accounts, coverage regained for 200 accounts',
  );
  const whole = alert.coverage.items.filter(({ unchecked }) => unchecked[0].region === '*');
  expect(whole.map(({ change, count }) => `${change} ${count}`)).toEqual(['lost 200', 'regained 200']);
  const listed = [...alert.items.flatMap((it) => it.findings), ...alert.coverage.items.flatMap((it) => it.unchecked)];
  expect(new Set(Object.keys(alert.accountNames))).toEqual(new Set(listed.map(({ account }) => account)));
});
