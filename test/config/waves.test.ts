import { withDefaults } from '../../lib/config/config';
import { load, refusal } from './file';

const waves = (...lines: string[]) => `rollout:\n  waves:\n${lines.map((line) => `    - ${line}\n`).join('')}`;

test('waves keep their order, and the last may take the rest', () => {
  const text = waves('{ name: staging, match: { tags: { env: staging } }, soakDays: 3 }', '{ name: 2 }');
  expect(withDefaults(load(text)).waves).toEqual([
    { name: 'staging', match: { tags: { env: 'staging' } }, soakDays: 3 },
    { name: '2', match: {}, soakDays: 0 },
  ]);
  expect(withDefaults(load('rollout:')).waves).toBeUndefined();
});

test.each([
  [waves('{ name: a, match: { cluster: a } }', '{ name: a }'), 'p.yaml:4: rollout.waves[1].name is "a". An earlier'],
  [waves('{ match: { cluster: a } }'), 'rollout.waves[0].name is missing'],
  [waves('{ name: --yes }'), 'start with no dash'],
  [waves('{ name: a, soakDays: -1 }'), 'whole number of days, from 0 to 365'],
  [waves('{ name: a, soakDays: 1.5 }'), 'whole number of days'],
  [waves('{ name: a, soakDays: 3d }'), 'whole number of days'],
  [waves('{ name: a, soakdays: 3 }'), 'Did you mean soakDays?'],
  [waves('{ name: a, tags: { env: a } }'), 'It belongs under rollout.waves[0].match'],
  [waves('{ name: a, match: { check: ami-behind } }'), 'which have no check'],
  [waves('{ name: a, match: { severity: critical } }'), 'which have no severity'],
  [waves('{ name: a, match: { resource: [nodegroup/*, addon/*] } }'), 'is "addon/*". A wave holds node pools'],
  [waves('{ name: a, match: { resource: cluster } }'), 'A wave holds node pools'],
  [waves('{ name: a }', '{ name: b, match: { cluster: b } }'), 'No pool reaches rollout.waves[1]'],
  ['rollout: { waves: [] }', 'Name at least one wave'],
  ['waves: []', 'It belongs under rollout'],
])('%s is refused', (text, message) => {
  expect(refusal(text)).toContain(message);
});
