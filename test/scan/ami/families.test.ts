import fc from 'fast-check';
import { AL2023, BOTTLEROCKET, compareReleases, WINDOWS } from '../../../lib/scan/ami/families';

test.each([
  [AL2023, '1.33.9-20260318', '1.33.10-20260318'],
  [AL2023, '1.35.6-20260625', '1.35.6-20260714'],
  [AL2023, '1.35-20260625', '1.35.6-20260714'],
  [BOTTLEROCKET, '1.9.2-ffffffff', '1.10.0-00000000'],
  [BOTTLEROCKET, '1.44.0-20260714', '1.45.0-20200101'],
  [WINDOWS, '1.35-2026-01-22', '1.35-2026.02.13'],
])('releases are ordered by number, not as text (%#)', (family, older, newer) => {
  expect(compareReleases(family.parse(older)!, family.parse(newer)!)).toBeLessThan(0);
  expect(compareReleases(family.parse(newer)!, family.parse(older)!)).toBeGreaterThan(0);
});

test('a Bottlerocket hash of digits is not a date', () => {
  expect(BOTTLEROCKET.parse('1.44.0-20260714')).toEqual({
    label: '1.44.0',
    releaseVersion: '1.44.0-20260714',
    version: [1, 44, 0],
  });
});

test('whatever parses has a usable date and equals itself', () => {
  const nearMiss = fc.stringMatching(/^1\.\d{1,2}(\.\d{1,2})?-\d{4}[.-]?[01]\d[.-]?[0-3]\d$/);
  fc.assert(
    fc.property(fc.constantFrom(AL2023, BOTTLEROCKET, WINDOWS), fc.oneof(nearMiss, fc.string()), (family, text) => {
      const release = family.parse(text);
      return !release || compareReleases(release, release) === 0;
    }),
    { numRuns: 500 },
  );
});
