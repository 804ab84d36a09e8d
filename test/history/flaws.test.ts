import { withDefaults } from '../../lib/config/config';
import { EpisodeLog } from '../../lib/history/episodes';
import { ExposureLog } from '../../lib/history/exposures';
import { historyCsv } from '../../lib/history/report/csv';
import { historyTable } from '../../lib/history/report/table';
import { timeToPatch } from '../../lib/history/time-to-patch';
import { DAY } from '../../lib/model/time';
import { savedScanOf } from '../../lib/watch/store/record-format';
import { A, B, exposed, NEW, outage } from '../watch/alerts/flaws';
import { ACCOUNT, group, scanOf, START } from '../watch/alerts/timeline';

/** The history of one pool that is scanned once a day. */
function historyOf(...scans) {
  const [log, exposures, config] = [new EpisodeLog(), new ExposureLog(), withDefaults()];
  scans.forEach(([pool, options = {}], day) => {
    const now = new Date(START.getTime() + day * DAY);
    const saved = savedScanOf(scanOf([pool], options, config, now), config, now, undefined);
    log.add(saved);
    exposures.add(saved.report, log.open);
  });
  const episodes = log.episodes();
  const rest = {
    account: ACCOUNT,
    source: 'test',
    scans: { count: scans.length },
    policies: [],
    exceptions: [],
    unchecked: [],
  };
  return {
    ...rest,
    episodes,
    timeToPatch: timeToPatch(episodes, []),
    shares: [],
    flawDays: { checked: scans.length, unchecked: 0, unfixed: [] },
    flaws: exposures.flawsSince('', () => true),
  };
}

test('an episode keeps every flaw, outlasts a failed feed, and does not count its pool twice', () => {
  const history = historyOf(
    [exposed('web', [A, B], 'warning')],
    [exposed('web', [B], 'warning'), outage()],
    [exposed('web', [], 'warning'), outage()],
    [group('web', {}, { current: NEW })],
  );
  expect(history.episodes).toMatchObject([
    { check: 'ami-behind', status: 'patched', days: 3 },
    { check: 'ami-vulnerable', status: 'patched', days: 3, cves: [B, A] },
  ]);
  expect(history.timeToPatch).toMatchObject({ patched: 1, open: 0 });
  expect(history.flaws.map(({ id, longestDays, open }) => [id, longestDays, open])).toEqual([
    [A, 3, 0],
    [B, 3, 0],
  ]);
  expect(historyCsv(history, true)).toContain(`${B} ${A}`);
});

test('the table does not pass over an open flaw on a pool that is not overdue', () => {
  const table = historyTable(historyOf([exposed('web')]), { width: 200, colour: false });
  expect(table).toMatch(new RegExp(`${A} .*1 pool exposed .*, 1 still exposed`));
});
