import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsePlan, serialisePlan } from '../../lib/rollout/plan-file';

const saved = readFileSync(join(__dirname, '../data/plan-v1/plan.json'), 'utf8');

function withStep(change: object): string {
  const plan = JSON.parse(saved);
  Object.assign(plan.waves[0].steps[0], change);
  return JSON.stringify(plan);
}

test('a plan of format version 1 opens, and is saved without loss', () => {
  const plan = parsePlan(saved);
  expect(plan.waves[0]?.steps[0]).toMatchObject({ nodegroup: 'web', from: '1.35.3-20260415', to: '1.35.6-20260714' });
  expect(JSON.parse(serialisePlan(plan))).toEqual(JSON.parse(saved));
});

test('a step may be deleted by hand', () => {
  const plan = JSON.parse(saved);
  plan.waves[0].steps = [];
  expect(parsePlan(JSON.stringify(plan)).waves[0]?.steps).toEqual([]);
});

test.each([
  ['', 'round.json is damaged: it is empty'],
  [saved.slice(0, 400), 'not complete JSON'],
  ['{"schemaVersion":1,"findings":[]}', 'round.json is not a patch plan'],
  ['{"schemaVersion":2,"waves":{}}', 'has format version 2, and this version of patchwatch reads 1'],
  [withStep({ to: undefined }), 'waves[0].steps[0].to is missing'],
  [withStep({ account: 'unknown' }), 'waves[0].steps[0].account'],
  [withStep({ skip: true }), 'the unknown key "skip"'],
  [withStep({ nodegroup: 'api' }), 'one group in resource and another in nodegroup'],
  [withStep({ amiType: 'CUSTOM' }), 'publishes no releases'],
  [withStep({ from: 'ami-0123' }), 'a from that is no release'],
  [withStep({ to: '1.36.1-20260714' }), 'no release of AL2023_x86_64_STANDARD for Kubernetes 1.35'],
  [withStep({ to: '1.35-20260714' }), 'a to that is no release'],
  [withStep({ to: '1.35.2-20260318' }), 'not newer than its from'],
  [saved.replace('"name": "prod"', '"name": "staging"'), 'two waves are named "staging"'],
  [saved.replace('"steps": []', `"steps": ${JSON.stringify(JSON.parse(saved).waves[0].steps)}`), 'has two steps'],
])('a bad plan is refused with its cause (%#)', (text, cause) => {
  expect(() => parsePlan(text, 'round.json')).toThrow(cause);
});
