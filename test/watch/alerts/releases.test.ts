import { withDefaults } from '../../../lib/config/config';
import { decideReleases, moveKey } from '../../../lib/watch/alerts/releases';
import { shown } from './flaws';
import { ACCOUNT, START } from './timeline';

const image = (release, fields = {}) => ({
  region: 'eu-west-1',
  amiType: 'AL2023_x86_64_STANDARD',
  kubernetesVersion: '1.35',
  family: 'Amazon Linux 2023',
  release,
  releaseVersion: `1.35.6-${release}`,
  ...fields,
});
const us = { region: 'us-east-1' };

/** The releases announced at each look. */
function announced(...looks) {
  let state;
  return looks.map((releases) => {
    const decision = decideReleases(state, releases, { config: withDefaults(), account: ACCOUNT, now: START });
    state = decision.state;
    return decision.alerts.map((alert) => alert.release).join();
  });
}

test('the first run posts nothing, even where a region is still catching up', () => {
  const looks = [[], [image('20260714'), image('20260709', us)], [image('20260714'), image('20260714', us)]];
  expect(announced(...looks)).toEqual(['', '', '']);
});

test('a release is posted once, whatever the number of regions, minors and types, and whenever each gets it', () => {
  const all = (eu, others) => [image(eu), image(others, us), image(others, { kubernetesVersion: '1.34' })];
  const looks = [all('20260709', '20260709'), all('20260714', '20260709'), all('20260714', '20260714')];
  expect(announced(...looks)).toEqual(['', '20260714', '']);
});

test('SSM moving back and forward again posts nothing', () => {
  const looks = ['20260709', '20260714', '20260625', '20260709', '20260714'].map((release) => [image(release)]);
  expect(announced(...looks)).toEqual(['', '20260714', '', '', '']);
});

test('a newly watched image is no news, and does not swallow the release for the others', () => {
  const looks = [
    [image('20260709')],
    [image('20260709'), image('20260714', us)],
    [image('20260714'), image('20260714', us)],
  ];
  expect(announced(...looks)).toEqual(['', '', '20260714']);
});

test('a release that comes out while SSM cannot be read is posted afterwards', () => {
  expect(announced([image('20260709')], [], [image('20260714')])).toEqual(['', '', '20260714']);
});

test('Bottlerocket versions are ordered by number', () => {
  const looks = ['1.9.0', '1.10.0'].map((release) => [image(release, { family: 'Bottlerocket' })]);
  expect(announced(...looks)).toEqual(['', '1.10.0']);
});

describe('what a release fixes', () => {
  const context = { config: withDefaults(), account: ACCOUNT, now: START };
  const older = { kubernetesVersion: '1.34' };
  const { state } = decideReleases(
    undefined,
    [image('20260709'), image('20260709', us), image('20260625', older)],
    context,
  );
  const releases = [image('20260714'), image('20260714', us), image('20260714', older)];
  const { moves } = decideReleases(state, releases, context);

  test("is asked once for each image, from that image's last release, and only when there is news", () => {
    expect(moves.map(({ from, to }) => `${from} ${to}`)).toEqual(['20260709 20260714', '20260625 20260714']);
    expect(decideReleases(undefined, releases, context).moves).toEqual([]);
  });

  const [most, few] = [
    { cves: 41, exploited: 1 },
    { cves: 3, exploited: 0 },
  ];
  test.each([
    [[most, most], 'This release fixes 41 CVEs, 1 known exploited.'],
    [
      [few, most],
      'This release fixes 41 CVEs, 1 known exploited on AL2023_x86_64_STANDARD 1.34; fixes 3 CVEs on AL2023_x86_64_STANDARD 1.35.',
    ],
    [[few, undefined], 'This release fixes 3 CVEs on AL2023_x86_64_STANDARD 1.35.'],
    [[undefined, undefined], undefined],
  ])('is claimed only for the images for which it holds: %j', (counts, line) => {
    const fixes = new Map(moves.map((move, i) => [moveKey(move), counts[i]]));
    const [alert] = decideReleases(state, releases, { ...context, fixes }).alerts;
    expect(/This release.*/.exec(shown(alert))?.[0]).toBe(line);
  });
});
