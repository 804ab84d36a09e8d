import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { loadSettings } from '../../lib/config/load';
import { UserError } from '../../lib/model/errors';
import { ALL_CHECK_IDS } from '../../lib/pins/check-ids';
import { folderWith } from '../cli/run';
import { load, refusal } from './file';

const EXAMPLE = readFileSync(join(__dirname, '../../examples/patchwatch.yaml'), 'utf8');
const snooze = (match) => `snoozes:\n  - match: ${match}\n    until: 2027-02-01\n    reason: Soon\n`;

describe('a file as people save it', () => {
  test('the example loads', () => {
    expect(load(EXAMPLE)).toMatchObject({
      regions: ['eu-west-1', 'us-east-1'],
      announceReleases: true,
      policy: { warnAfterDays: 30 },
      snoozes: [{ match: { cluster: 'legacy-*' }, until: '2027-02-01' }],
    });
  });

  test.each([
    ['a BOM', `\ufeff${EXAMPLE}`],
    ['CRLF', EXAMPLE.replaceAll('\n', '\r\n')],
    ['CR', EXAMPLE.replaceAll('\n', '\r')],
    ['UTF-16 LE', Buffer.from(`\ufeff${EXAMPLE}`, 'utf16le')],
    ['UTF-16 BE', Buffer.from(`\ufeff${EXAMPLE}`, 'utf16le').swap16()],
    ['two BOMs', `\ufeff\ufeff${EXAMPLE}`],
    ['a stray byte in a comment', Buffer.from(`# Zürich\n${EXAMPLE.replace(/\n/g, ' # é\n')}`, 'latin1')],
    ['no-break spaces', EXAMPLE.replaceAll('  ', '\u00a0\u00a0')],
    ['document markers', `---\n${EXAMPLE}---\n`],
  ])('%s changes nothing', (_, content) => expect(load(content)).toEqual(load(EXAMPLE)));

  test.each([
    ['', {}],
    ['# later\n', {}],
    ['slack:\npolicy: ~\nsnoozes:\nregions:\n', {}],
    ['regions: eu-west-1', { regions: ['eu-west-1'] }],
    ['regions: eu-west-1, us-east-1, eu-west-1', { regions: ['eu-west-1', 'us-east-1'] }],
    ['regions: [all]', { regions: 'all' }],
    ['regions: [sa-west-1, us-gov-west-1]', { regions: ['sa-west-1', 'us-gov-west-1'] }],
    ['checks: ami-behind', { checks: ['ami-behind'] }],
    ['announceReleases: no\namiTopic: {subscribe: off}', { announceReleases: false, amiTopic: { subscribe: 'off' } }],
    ['scanEveryHours: "12"\naccountName: 007', { scanEveryHours: 12, accountName: '007' }],
    ['accountName: Zürich \ufffd', { accountName: 'Zürich \ufffd' }],
  ])('%j is understood', (content, settings) => expect(load(content)).toEqual(settings));

  test.each([
    ['a value in Windows-1252', Buffer.from('# Zürich\r\n\r\naccountName: Zürich', 'latin1'), 3],
    ['a key in Windows-1252', Buffer.from(snooze('{ tags: { équipe: a } }'), 'latin1'), 2],
    ['a quoted value that looks like a comment', Buffer.from('accountName: "a # é"', 'latin1'), 1],
    ['a block that looks like a comment', Buffer.from('accountName: |\n  # é\n', 'latin1'), 2],
    ['UTF-16 LE with no BOM', Buffer.from('regions: all', 'utf16le'), 1],
    ['UTF-16 BE with no BOM', Buffer.from(EXAMPLE, 'utf16le').swap16(), 1],
    ['UTF-16 with half a character', Buffer.from('\ufeff\naccountName: a\ud83d', 'utf16le'), 2],
  ])('%s is refused at its line', (_, content, line) => {
    expect(refusal(content)).toBe(`p.yaml:${line}: The file is not UTF-8 text at this line: save it as UTF-8.`);
  });

  test('account ids and tag values stay as written', () => {
    const match = '{ account: [012345678901, 000000000017], tags: { a: true, b: 1.30, c: null, 1.10: 0x1F } }';
    expect(load(snooze(match)).snoozes[0].match).toEqual({
      account: ['012345678901', '000000000017'],
      tags: { a: 'true', b: '1.30', c: 'null', '1.10': '0x1F' },
    });
  });

  test('anchors and merge keys work', () => {
    const { overrides } = load('policy: &p {warnAfterDays: 5}\noverrides:\n  - <<: *p\n    match: {cluster: a}');
    expect(overrides).toEqual([{ warnAfterDays: 5, match: { cluster: 'a' } }]);
  });

  test.each(['aws-health', 'pin-invalid', 'plan-*', 'ami-*'])('a match may name the check %s', (check) => {
    expect(load(snooze(`{ check: ${check} }`)).snoozes[0].match).toEqual({ check });
  });
});

describe('a mistake', () => {
  const route = (name, rest = ', webhookParameter: /a') => `\n    - { name: ${name}, match: { cluster: a }${rest} }`;

  test.each([
    ['\nregoins: all', /^p.yaml:2: regoins is not a setting. Did you mean regions\?$/],
    ['policy:\n  warn_after_days: 3', /:2: .*Did you mean warnAfterDays\?/],
    ['policy:\nwarnAfterDays: 3', /:2: .*It belongs under policy/],
    ['regions:\n  - eu-west-1\n  - us-esat-2', /:3: regions\[1\] is "us-esat-2". Did you mean us-east-2\?/],
    ['regions: eu-west1', /Did you mean eu-west-1\?/],
    ['regions: ue-west-2', /Did you mean eu-west-2\?/],
    ['regions: EU-WEST-1a', /Did you mean eu-west-1\?/],
    ['regions: []', /regions is an empty list/],
    ['regions: [all, eu-west-1]', /stands alone/],
    ['checks: [ami-behnd]', /Did you mean ami-behind\?/],
    ['fixStyle: terraform', /fixStyle is "terraform". Use one of cli, iac/],
    ['scanEveryHours: 48', /is 48. .*from 1 to 24/],
    ['policy: { warnAfterDays: 30d }', /is "30d". Use a whole number of days/],
    ['policy: { warnAfterDays: 90 }', /is 90. That is above criticalAfterDays \(60\)/],
    ['policy: { criticalAfterDays: 7 }', /is 7. That is below warnAfterDays \(30\)/],
    ['overrides:\n  - match: { cluster: a }\n    warnAfterDays: 61', /:3: overrides\[0\].warnAfterDays is 61/],
    ['snoozes:\n  - match: { cluster: a }', /until is missing.*\n.*reason is missing/],
    [snooze('{ cluster: a }').replace('02-01', '02-30'), /:3: .*"2027-02-30".*YYYY-MM-DD/],
    [snooze('{}'), /:2: .*silence everything/],
    [snooze('{ tags: {} }'), /silence everything/],
    [snooze('{ check: ami-age, cluster: }'), /match.cluster is empty/],
    [snooze('{ resource: web }'), /Did you mean nodegroup\/web\?/],
    [snooze('{ account: 12345 }'), /12 digits/],
    [snooze('{ tags: { team: “a” } }'), /curly quotes/],
    [snooze('{ cluster: *-prod }'), /:2: .*needs quotes/],
    [snooze('{ cluster: !prod a }'), /no negation/],
    [`slack:\n  routes:${route('a')}${route('a')}`, /:4: .*An earlier route has that name/],
    [`slack:\n  routes:${route('default')}`, /reserved/],
    [`slack:\n  routes:${route('a', '')}`, /:3: .*has no webhook/],
    ['slack:\n  webhookParameter: /a\n  webhookSecret: b', /:3: slack has both/],
    ['fixStyle: cli\nfixStyle: iac', /:2: fixStyle is set twice/],
    ['policy:\n\twarnAfterDays: 3', /^p.yaml:2: .*tab/],
    ['regions: all\n---\nfixStyle: iac', /second YAML document/],
    ['regions: [eu-west-1', /not valid YAML/],
    ['- a', /The configuration is a list/],
  ])('in %j is named with its fix', (content, message) => expect(refusal(content)).toMatch(message));

  test('never hides another', () => {
    const message = refusal('fixStyle: x\npolicy: { warnAfterDays: 99, supportWarnDays: y }\nfoo: 1\nfixStyle: cli');
    expect(message.match(/^ {2}p.yaml:\d/gm).map((line) => line.at(-1))).toEqual(['2', '2', '3', '4']);
  });

  test('anywhere in the example gives a UserError or settings, never a crash', () => {
    const edit = fc.tuple(fc.nat(EXAMPLE.length), fc.nat(12), fc.constantFrom(...':-[]{}*&!#"\n\t ?|', ''));
    fc.assert(
      fc.property(edit, ([at, cut, text]) => {
        try {
          load(EXAMPLE.slice(0, at) + text + EXAMPLE.slice(at + cut));
        } catch (error) {
          expect(error).toBeInstanceOf(UserError);
          expect(error.message).toMatch(/p\.yaml:\d+: /);
        }
      }),
    );
  });
});

describe('a pasted webhook URL', () => {
  const url = ['https://hooks.slack.com', 'services', 'T0000000', 'B0000000', 'sEcReT'].join('/');

  test.each([
    `slack:\n  webhookParameter: ${url}`,
    `slack: { webhookUrl: "${url}" }`,
    `slack: ${url}`,
    `regions: ${url}`,
    `# ${url}`,
    `${url}: 1\n${url}: 2`,
    `slack: "${url}`,
    `a: |${url}`,
    `slack:\n  webhookSecret:\n    ${url}`,
    'slack: { webhookParameter: "https://chat.example.com/hooks/sEcReT" }',
  ])('is refused and not repeated (%#)', (content) => {
    expect(refusal(content)).toContain('holds a webhook URL');
    expect(refusal(content)).not.toContain('sEcReT');
  });
});

describe('finding the file', () => {
  const start = process.cwd();
  afterEach(() => process.chdir(start));

  test.each([
    [{}, {}],
    [{ 'patchwatch.yaml': 'fixStyle: iac' }, { fixStyle: 'iac' }],
    [{ 'patchwatch.yml': 'fixStyle: iac' }, { fixStyle: 'iac' }],
  ])('in a folder with %j', (files, settings) => {
    process.chdir(folderWith(files));
    expect(loadSettings(undefined, ALL_CHECK_IDS)).toEqual(settings);
  });

  test('two default files are refused', () => {
    process.chdir(folderWith({ 'patchwatch.yaml': '', 'patchwatch.yml': '' }));
    expect(() => loadSettings(undefined, ALL_CHECK_IDS)).toThrow('Keep one');
  });

  test('a named file must exist', () =>
    expect(() => loadSettings('nope.yaml', ALL_CHECK_IDS)).toThrow('nope.yaml: it does not exist'));
});

describe('a file without bounds', () => {
  const LIMIT = 2 ** 20;
  const padded = (size) => 'accountName: acme\n#'.padEnd(size, '-');

  test('1 MB is read, and one byte more is refused', () => {
    expect(load(padded(LIMIT))).toEqual({ accountName: 'acme' });
    expect(refusal(padded(LIMIT + 1))).toBe(
      'Cannot read the configuration file p.yaml: it is larger than the limit of 1 MB. Check that it is the right file.',
    );
  });

  test('a device that never ends is refused', () => {
    expect(() => loadSettings('/dev/zero', ALL_CHECK_IDS)).toThrow(/larger than the limit of 1 MB/);
  });

  test.each([
    [
      'nested',
      Array.from({ length: 12 }, (_, i) => `k${i}: &a${i} [${i ? `*a${i - 1} ,`.repeat(9) : 'x'}]`).join('\n'),
    ],
    ['side by side', `regions:\n${'- &a x\n- *a\n'.repeat(1001)}`],
    ['merged into itself', 'policy: &a { <<: *a }'],
  ])('aliases that multiply are refused: %s', (_, text) => {
    expect(refusal(text)).toMatch(/^p\.yaml:\d+: The file repeats its anchors too often/);
  });

  test('only the first problems of a very wrong file are listed', () => {
    const lines = refusal('accountName: a\n'.repeat(500)).split('\n');
    expect(lines).toHaveLength(102);
    expect(lines.at(-1)).toBe('  p.yaml:500: Further problems are left out.');
  });
});
