import fc from 'fast-check';
import { compareRpm } from '../../lib/cve/rpm';

test.each([
  ['6.1.9-1.amzn2023', '6.1.10-1.amzn2023'],
  ['1.7.27-1.amzn2023.0.9', '1.7.27-1.amzn2023.0.10'],
  ['1.7.27-9.amzn2023', '1.7.27.1-1.amzn2023'],
  ['1.0-1.amzn2', '1.0-1.amzn2023'],
  ['1.0-1.amzn2023', '1.0-1.amzn2023.0.1'],
  ['1.0-1.eks', '1.0-1.1'],
  ['2.17.2-1', '2.17.2g-1'],
  ['1.0~rc1-1', '1.0-1'],
  ['1.0-1', '1.0^git1-1'],
  ['1.0^git1-1', '1.0.1-1'],
  ['1.99999999999999999998-1', '1.99999999999999999999-1'],
  ['1:6.12.79-1', '6.12.80-1'],
])('%s is older than %s', (older, newer) => {
  expect([compareRpm(older, newer), compareRpm(newer, older)]).toEqual([-1, 1]);
});

test.each([
  ['1.01-1', '1.1-1'],
  ['1.0_1-1', '1.0.1-1'],
  ['1:6.12.80-106', '6.12.80-106'],
])('%s is the same as %s', (a, b) => {
  expect(compareRpm(a, b)).toBe(0);
});

test('the order is total', () => {
  const version = fc.stringMatching(/^\d[\dab.~^]{0,5}-\d[\da.]{0,3}$/);
  fc.assert(
    fc.property(version, version, version, (...some) => {
      const [a, b, c] = some.sort(compareRpm);
      expect(compareRpm(a, c)).toBeLessThanOrEqual(0);
      expect(compareRpm(a, b) + compareRpm(b, a)).toBe(0);
    }),
  );
});
