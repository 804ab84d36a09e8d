import { AL2023 } from '../../../lib/scan/ami/families';
import { lagOf } from '../../../lib/scan/ami/lag';
import { releasesOf } from '../../sandbox/account';

const parse = (releaseVersion: string) => AL2023.parse(releaseVersion)!;
const historyOf = (version: string) =>
  releasesOf('AL2023_x86_64_STANDARD', version).map(({ releaseVersion, date }) => ({
    release: parse(releaseVersion),
    builtAt: date,
  }));
const HISTORY = historyOf('1.35');
const NOW = new Date('2026-07-20T12:00:00Z');

test.each(['1.31', '1.33', '1.35'])('every pair of real %s releases counts from the first one missed', (version) => {
  const history = historyOf(version);
  expect(history.length).toBeGreaterThan(15);
  history.slice(0, -1).forEach((running, i) => {
    const daysBehind = (Date.parse('2026-07-20') - Date.parse(history[i + 1].builtAt)) / 86_400_000;
    const lags = history.slice(i + 1).map(({ release }) => lagOf(running.release, release, history, NOW));
    expect(lags).toEqual(lags.map((_, j) => ({ daysBehind, releasesBehind: j + 1 })));
  });
});

test('the five weeks in which nothing was published do not count', () => {
  const lag = lagOf(parse('1.35.4-20260505'), parse('1.35.5-20260610'), HISTORY, new Date('2026-06-11T00:00:00Z'));
  expect(lag).toEqual({ daysBehind: 1, releasesBehind: 1 });
});

test('a running release that the history lacks is still placed in it', () => {
  const lag = lagOf(parse('1.35.4-20260520'), parse('1.35.6-20260714'), HISTORY, NOW);
  expect(lag).toEqual({ daysBehind: 40, releasesBehind: 4 });
});

test('a history that does not reach back counts from the running release', () => {
  const lag = lagOf(parse('1.35.3-20260415'), parse('1.35.6-20260714'), HISTORY.slice(-2), NOW);
  expect(lag).toEqual({ daysBehind: 96, estimated: true });
});

test('two images of one release are one release', () => {
  const twice = HISTORY.flatMap((entry) => [entry, entry]);
  expect(lagOf(parse('1.35.5-20260610'), parse('1.35.6-20260714'), twice, NOW).releasesBehind).toBe(3);
});

test('a slow clock gives no negative lag', () => {
  expect(lagOf(parse('1.35.6-20260625'), parse('1.35.6-20260714'), HISTORY, new Date('2026-07-13')).daysBehind).toBe(0);
});
