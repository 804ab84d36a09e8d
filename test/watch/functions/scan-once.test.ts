import { withDefaults } from '../../../lib/config/config';
import { DEPLOY_SCAN_SOURCE } from '../../../lib/model/deployment';
import { MINUTE } from '../../../lib/model/time';
import { log } from '../../../lib/watch/environment';
import { scanOnce } from '../../../lib/watch/functions/scan-once';

const EVENTS = { deploy: { source: DEPLOY_SCAN_SOURCE }, schedule: { source: 'aws.events' }, person: {} };

let item;
const table = {
  read: async () => item,
  write: async (_, value) => (item = { value: JSON.parse(JSON.stringify(value)), revision: {} }).revision,
};

/** Says how far the scan went. */
async function start(by, { settings = {}, fleet = ['web'], store = table, meanwhile = () => {}, act = () => {} } = {}) {
  let went = 'nowhere';
  const read = async () => {
    went = 'looked';
    await meanwhile();
    return { report: { generatedAt: new Date(), inventory: fleet, findings: [], unchecked: [] } };
  };
  await scanOnce(
    { config: withDefaults(settings), table: store },
    { ...EVENTS[by], began: Date.now() },
    read,
    async () => {
      act();
      went = 'counted';
    },
  );
  return went;
}

beforeEach(() => {
  item = undefined;
  jest.useFakeTimers();
  log.setLogLevel('SILENT');
});
afterEach(() => jest.useRealTimers());

test.each([
  ['schedule deploy schedule', 'counted nowhere counted'],
  ['deploy schedule schedule', 'counted looked counted'],
  ['schedule schedule deploy', 'counted counted counted'],
  ['deploy person schedule', 'counted counted counted'],
  ['person deploy schedule', 'counted counted counted'],
])('of the scans "%s", a minute apart, only the pair of one deploy is merged', async (starters, expected) => {
  const went = [];
  for (const by of starters.split(' ')) {
    went.push(await start(by));
    jest.advanceTimersByTime(MINUTE);
  }
  expect(went.join(' ')).toBe(expected);
});

test('the pair is merged when the two overlap', async () => {
  expect(await start('deploy', { meanwhile: () => start('schedule') })).toBe('looked');
});

test('the schedule counts when it sees a change', async () => {
  await start('deploy');
  expect(await start('schedule', { fleet: ['web', 'api'] })).toBe('counted');
});

test('a deploy with other settings counts', async () => {
  await start('schedule');
  expect(await start('deploy', { settings: { fixStyle: 'iac' } })).toBe('counted');
});

test('the second of the pair counts after ten minutes', async () => {
  await start('schedule');
  jest.advanceTimersByTime(10 * MINUTE);
  expect(await start('deploy')).toBe('counted');
});

test.each(['schedule', 'deploy'])('after a scan that failed, that of the %s counts', async (by) => {
  const act = () => {
    throw new Error('Denied');
  };
  await expect(start('schedule', { act })).rejects.toThrow('Denied');
  expect(await start(by)).toBe('counted');
});

test('a note that can be neither read nor stored stops no scan', async () => {
  const refuse = () => Promise.reject(new Error('Denied'));
  expect(await start('deploy', { store: { read: refuse, write: refuse } })).toBe('counted');
});
