import { feedResults } from '../../lib/doctor/probes/feeds';
import { DAY } from '../../lib/model/time';

const readAt = new Date(Date.now() - 3 * DAY).toISOString();

test('each feed that failed is a warning, with what stood in for it and its key', () => {
  const results = feedResults([
    { feed: 'amiChangelog', readAt },
    { feed: 'amazonLinux', readAt, failure: 'the feed timed out' },
    { feed: 'knownExploited', failure: 'the feed answered HTTP 403' },
  ]);
  expect(results.map(({ status, summary, fix }) => `${status} ${summary} ${fix}`)).toEqual([
    expect.stringMatching(/^warning .*timed out. It used a copy from 3 days ago.*feeds.amazonLinux/),
    expect.stringMatching(/^warning .*HTTP 403.*not checked.*feeds.knownExploited/),
  ]);
});

test('feeds that were read or switched off pass, and a scan that asked none says nothing', () => {
  const off = { feed: 'amazonLinux', readAt, failure: 'the feeds are switched off by feeds.offline' } as const;
  expect(feedResults([off])).toMatchObject([{ status: 'ok', summary: 'They are switched off.' }]);
  expect(feedResults([{ feed: 'amazonLinux', readAt }])).toMatchObject([{ status: 'ok' }]);
  expect(feedResults([])).toEqual([]);
});
