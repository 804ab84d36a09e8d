import { openFeeds } from '../../lib/feeds/reader';
import { failure } from '../../lib/model/read';
import { withFeedsOn } from '../sandbox/env';
import { cluster, nodeGroup, outside, pins, plans } from './repo';

/** Every feed is down, and has a copy from that day. */
function withCopiesOf(day: string) {
  const reader = withFeedsOn(openFeeds);
  const old = { readAt: `${day}T00:00:00.000Z`, stale: failure('transient', 'the feed timed out') };
  return { now: new Date('2026-09-04'), feeds: { read: async (feed) => ({ ...(await reader.read(feed)), ...old }) } };
}
const gke = (version) => `resource "google_container_cluster" "a" {\n  min_master_version = "${version}"\n}`;

test.each([
  ['plans.yaml', plans, 'v1.35.1+k3s1', 'v1.35.8+k3s1'],
  ['main.tf', gke, '1.35.1-gke.100', '1.35.9-gke.1200000'],
])('in %s, an old copy shows that a build is behind, but never that it is current', async (file, text, old, newest) => {
  const since = 'a cached copy of the feed, which is 3d old, since the feed timed out';
  const behind = await pins({ [file]: text(old) }, withCopiesOf('2026-09-01'));
  expect([behind.bumps[0], behind.unchecked]).toEqual([`${old} > ${newest}`, []]);
  expect(behind.report.notes.at(-1)).toContain(since);
  const current = await pins({ [file]: text(newest) }, withCopiesOf('2026-09-01'));
  expect(current.unchecked[0]).toContain(`there may be a newer patch of 1.35: the releases come from ${since}`);
});

test('a copy that is older than the built-in calendar gives way to it', async () => {
  const { report } = await pins({ 'main.tf': cluster('"1.35"') }, withCopiesOf('2026-01-01'));
  expect(report.notes).toEqual([expect.stringMatching(/built-in calendar.*since the feed timed out/)]);
});

test('PATCHWATCH_OFFLINE stops the feeds, says so, and leaves AWS to be asked', async () => {
  const files = { 'main.tf': cluster('"1.35"') + nodeGroup('release_version = "1.35.5-20260610"') };
  const { report, findings } = await pins(files, { feeds: openFeeds() });
  expect(report.notes).toEqual([expect.stringContaining('switched off by PATCHWATCH_OFFLINE')]);
  expect([findings, outside.feeds.requests]).toEqual([['main.tf:7 ami-behind warning'], []]);
});
