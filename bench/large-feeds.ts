import { DAY } from '../lib/model/time';
import { FlawFeeds } from '../test/sandbox/flaw-feeds';

/** 3,000 advisories, of which 240 are for the kernel with 50 flaws each. Every group has missed an exploited one. */
export function largeFeeds() {
  const feeds = new FlawFeeds();
  let serial = 10_000;
  const ids = (count: number) => Array.from({ length: count }, () => `CVE-2099-${serial++}`);
  for (let week = 0; week < 120; week++) {
    const day = new Date(Date.parse('2026-07-14') - 7 * week * DAY).toISOString().slice(0, 10);
    feeds.kernelFlaw(ids(50), day.replaceAll('-', ''));
  }
  for (const id of [feeds.core[0].cves[0], ...ids(1700)]) feeds.exploit(id);
  while (feeds.core.length < 3000) {
    const names = Array.from({ length: 24 }, (_, i) => `library${feeds.core.length % 400}-part${i}`);
    const packages = Object.fromEntries(names.map((name) => [name, `1.2.${feeds.core.length}-1.amzn2023.0.1`]));
    feeds.core.push({ id: `ALAS2023-TEST-${feeds.core.length + 1}`, cves: ids(3), packages });
  }
  return feeds;
}
