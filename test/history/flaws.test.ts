import { withDefaults } from '../../lib/config/config';
import { EpisodeLog } from '../../lib/history/episodes';
import { historyCsv } from '../../lib/history/report/csv';
import { historyTable } from '../../lib/history/report/table';
import { timeToPatch } from '../../lib/history/time-to-patch';
import { DAY } from '../../lib/model/time';
import { savedScanOf } from '../../lib/watch/store/record-format';
import { A, B, exposed, NEW, outage } from '../watch/alerts/flaws';
import { ACCOUNT, group, scanOf, START } from '../watch/alerts/timeline';

/** The history of one pool that is scanned once a day. */
function historyOf(...scans) {
  const [log, config] = [new EpisodeLog(), withDefaults()];
  scans.forEach(([pool, options = {}], day) => {
    const now = new Date(START.getTime() + day * DAY);
    log.add(savedScanOf(scanOf([pool], options, config, now), config, now, undefined));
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
  return { ...rest, episodes, timeToPatch: timeToPatch(episodes) };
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
  expect(historyCsv(history, true)).toContain(`${B} ${A}`);
});

test('the table does not pass over an open flaw on a pool that is not overdue', () => {
  const table = historyTable(historyOf([exposed('web')]), { width: 200, colour: false });
  expect(table).toContain(`1 episode of ami-vulnerable, 1 still open (${A})`);
});
