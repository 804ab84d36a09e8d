import { join } from 'node:path';
import { withDefaults } from '../../lib/config/config';
import { cveIdFix, cveIdOf } from '../../lib/config/cves';
import { loadSettings } from '../../lib/config/load';
import { ALL_CHECK_IDS } from '../../lib/pins/check-ids';
import { folderWith } from '../cli/run';

const ID = 'CVE-2026-31431';
const load = (text) => withDefaults(loadSettings(join(folderWith({ 'p.yaml': text }), 'p.yaml'), ALL_CHECK_IDS));
const fixedIn = (text) => load(`cveWatch:\n  - id: ${ID}\n    fixedIn: ${text}\n`).cveWatch[0].fixedIn;

test.each([' cve-2026-31431\n', 'CVE\u20112026\u201331431'])('%j is an id', (typed) => {
  expect([cveIdOf(typed), cveIdFix(typed)]).toEqual([ID, undefined]);
});

test.each([
  ['2026-31431', `Did you mean ${ID}?`],
  ['CVE 2026 31431', `Did you mean ${ID}?`],
  ['ALAS2023-2026-1650', 'That is an advisory'],
  ['CVE-2026-1', 'Use a CVE id'],
  ['', 'Use a CVE id'],
])('%j is no id', (typed, fix) => expect(cveIdFix(typed)).toContain(fix));

test.each([
  ...['20260505', 'v20260505', '1.35.4-20260505', '1.35-20260505', 'al2023@v20260505'].map((t) => [t, ['20260505']]),
  ...['1.57.0', 'v1.57.0', '1.57.0-431fe75a', '1.57.0-43112759', 'bottlerocket@v1.57.0'].map((t) => [t, ['1.57.0']]),
  ['[1.57.0, 1.35.4-20260505, 1.34.7-20260505]', ['20260505', '1.57.0']],
  ['v20260505, 1.57.0', ['20260505', '1.57.0']],
  ['', []],
])('fixedIn: %s is %j', (typed, labels) => expect(fixedIn(typed)).toEqual(labels));

test.each([
  ['1.57', 'all three numbers'],
  ['latest', 'such as v20260505'],
  ['al2023@1.57.0', 'such as v20260505'],
  ['1.35.4-2026055', 'such as v20260505'],
  ['20260231', '20260231 is no day'],
  ['1.35.4-20261301', '20261301 is no day'],
  ['[20260505, 20260512]', 'for one kind of image'],
  ['[1.57.0, 1.58.0]', 'for one kind of image'],
  ['{ al2023: 20260505 }', 'is a mapping'],
])('fixedIn: %s is refused at its line', (typed, fix) => {
  expect(() => fixedIn(typed)).toThrow(new RegExp(`:3: cveWatch\\[0\\].fixedIn .*${fix}`));
});

test('an id may be repeated, but not with other releases', () => {
  const twice = (release) =>
    load(`cveWatch: [${ID}, { id: ${ID}, fixedIn: 20260505 }, { id: cve-2026-31431, fixedIn: ${release} }]`);
  expect(twice('v20260505').cveWatch).toEqual([{ id: ID, fixedIn: ['20260505'] }]);
  expect(() => twice('v20260512')).toThrow('An earlier entry says that it is fixed in 20260505');
});

test('a short list needs no brackets, and a misspelt key of an entry is named', () => {
  expect(load(`cveWatch: ${ID}, cve-2025-15281`).cveWatch.map(({ id }) => id)).toEqual([ID, 'CVE-2025-15281']);
  expect(() => load(`cveWatch: { id: ${ID}, fixed_in: 1.57.0 }`)).toThrow('Did you mean fixedIn?');
});

test('a feed that is left empty or undefined keeps its default', () => {
  const { feeds } = withDefaults();
  expect(load('feeds:\n  offline: yes\n  amazonLinux:\n').feeds).toEqual({ ...feeds, offline: true });
  expect(withDefaults({ feeds: { amazonLinux: undefined } }).feeds).toEqual(feeds);
});
