import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { configJsonSchema } from '../../lib/config/json-schema';
import { parseSettings } from '../../lib/config/schema';
import { settingsShape } from '../../lib/config/shape';
import { ALL_CHECK_IDS } from '../../lib/pins/check-ids';
import { CHECK_IDS } from '../../lib/scan/checks';

const parse = (props) => parseSettings(props, ALL_CHECK_IDS);
const read = (file) => readFileSync(join(__dirname, '../..', file), 'utf8');

test('props may be absent or undefined', () => {
  expect(parse(undefined)).toEqual({});
  expect(parse({ regions: undefined, policy: { warnAfterDays: 0 } })).toEqual({ policy: { warnAfterDays: 0 } });
});

test("props get the file's errors, without lines", () => {
  expect(() => parse({ regions: ['eu-west1'], policy: { warnAfterDays: 61 } })).toThrow(
    /^2 problems.*\n {2}regions\[0\] is "eu-west1". Did you mean eu-west-1\?\n {2}policy.warnAfterDays is 61/,
  );
});

test('a snooze whose match is all undefined is refused', () => {
  const snoozes = [{ match: { cluster: undefined }, until: '2027-01-01', reason: 'Soon' }];
  expect(() => parse({ snoozes })).toThrow('silence everything');
});

test('a webhook URL in any prop is refused and not repeated', () => {
  const attempt = () => parse({ accountName: 'https://hooks.slack.com/services/T0/B0/sEcReT' });
  expect(attempt).toThrow('accountName holds a webhook URL');
  expect(attempt).not.toThrow('sEcReT');
});

test('patchwatch.schema.json is up to date (npm run docs rewrites it)', () => {
  expect(JSON.parse(read('patchwatch.schema.json'))).toEqual(configJsonSchema(CHECK_IDS));
});

test.each(Object.keys(settingsShape.shape))('%s is described for editors and in the manual', (key) => {
  expect(configJsonSchema(CHECK_IDS).properties[key].description).toMatch(/\w/);
  expect(read('docs/configuration.md')).toContain(`| \`${key}`);
});
