import { withDefaults } from '../../../lib/config/config';
import { decideReleases } from '../../../lib/watch/alerts/releases';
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
