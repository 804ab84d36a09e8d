import fs, { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { folderWith } from '../cli/run';
import { cluster, eksctl, nodeGroup, pins, plans } from './repo';

const ENCODINGS = {
  utf8: (text) => Buffer.from(text),
  utf8Bom: (text) => Buffer.from(`\ufeff${text}`),
  utf16le: (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  utf16be: (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  windows1252: (text) => Buffer.from(text.replace(/[^\0-\xff]/g, '\x80'), 'latin1'),
};

const OLD = { k3s: 'v1.35.1+k3s1', gke: '1.35.1-gke.1' };
const NEW = { k3s: 'v1.35.8+k3s1', gke: '1.35.9-gke.1200000' };

test('--write changes no other byte, and a second run changes nothing', async () => {
  const noise = fc
    .array(fc.constantFrom('é', '漢', '😀', '\u00a0', ' ', '\t', '"', '$&', '#', OLD.k3s, OLD.gke))
    .map((parts) => parts.join(''));
  const style = fc.record({
    encoding: fc.constantFrom(...Object.keys(ENCODINGS)),
    ends: fc.array(fc.constantFrom('\n', '\r\n'), { minLength: 1, maxLength: 3 }),
    quote: fc.constantFrom('', '"', "'"),
    gap: fc.constantFrom(' ', '   ', ' \t'),
    before: noise,
    after: noise,
    lastBreak: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(style, async ({ encoding, ends, quote, gap, before, after, lastBreak }) => {
      // JSON has no comments, and a value that did not decode is refused.
      const note = encoding === 'windows1252' ? before.replace(/[^\0-\x7f]/g, '') : before;
      const render = ({ k3s, gke }) => {
        const texts = {
          'plans.yaml': `# ${before}\n${plans(`version: ${gap}${quote}${k3s}${quote} # ${after}`)}`,
          'main.tf': `// ${before}\nvariable "v" {}\nresource "google_container_cluster" "a" {\n /* ${before} */ min_master_version${gap}=${gap}"${gke}" # ${after}\n node_version = var.v\n}\n`,
          'env/a.tfvars': `# ${after}\nv = "${gke}"\n`,
          'env/b.tfvars.json': `{ "note": ${JSON.stringify(note)},\n"v":${gap}"${gke}" }\n`,
        };
        return Object.entries(texts).map(([name, text]): [string, Buffer] => {
          let line = 0;
          return [
            name,
            ENCODINGS[encoding](
              (lastBreak ? text : text.slice(0, -1)).replace(/\n/g, () => ends[line++ % ends.length]),
            ),
          ];
        });
      };
      const cwd = folderWith(Object.fromEntries(render(OLD)));
      for (const count of [5, 0]) {
        const { bumps, unchecked } = await pins(cwd, { write: true });
        expect([bumps.length, unchecked]).toEqual([count, []]);
        for (const [name, bytes] of render(NEW))
          expect(readFileSync(join(cwd, name)).toString('latin1')).toBe(bytes.toString('latin1'));
      }
    }),
    { numRuns: 60 },
  );
});

test.each([
  ['main.tf', `${cluster('"1.34"', '  tags = { site = "Zürich" } # é')}`, 4],
  ['main.tf.json', '{ "resource": { "aws_eks_cluster": { "a": {\n"name": "é", "version": "1.34" } } } }', 2],
  ['eks.yaml', eksctl('"1.34"', '  tags: { site: Zürich }\n'), 6],
])('%s with a value that does not decode is unchecked, and is not written', async (name, text, line) => {
  for (const [bytes, at] of [
    [ENCODINGS.windows1252(text), line],
    [Buffer.from(text, 'utf16le'), 1],
  ] as const) {
    const { cwd, unchecked, bumps } = await pins({ [name]: bytes }, { write: true, minor: true });
    expect(unchecked).toEqual([`${name}:${at} the file is not UTF-8 text at this line: save it as UTF-8`]);
    expect([bumps, readFileSync(join(cwd, name))]).toEqual([[], bytes]);
  }
});

test('YAML that holds no pin may be in any 8-bit encoding', async () => {
  expect((await pins({ 'labels.yaml': ENCODINGS.windows1252('site: Zürich\n') })).unchecked).toEqual([]);
});

test('a file keeps its mode, and a link stays a link', async () => {
  const cwd = folderWith({ 'shared/plans.txt': plans(OLD.k3s) });
  chmodSync(join(cwd, 'shared/plans.txt'), 0o751);
  for (const name of ['a.yaml', 'b.yaml']) symlinkSync('shared/plans.txt', join(cwd, name));
  const found = await pins(cwd, { write: true });
  expect([found.bumps.length, found.read('a.yaml')]).toEqual([2, plans(NEW.k3s)]);
  expect([lstatSync(join(cwd, 'a.yaml')).isSymbolicLink(), statSync(join(cwd, 'a.yaml')).mode & 0o777]).toEqual([
    true,
    0o751,
  ]);
  expect(readdirSync(join(cwd, 'shared'))).toEqual(['plans.txt']);
});

test('when one file changed since it was read, none is written', async () => {
  const files = { 'a.tf': cluster('"1.34"'), 'b.tf': nodeGroup('release_version = "1.34.8-20260610"') };
  const cwd = folderWith(files);
  const edited = `${files['b.tf']}# Saved meanwhile\n`;
  const region = async () => (writeFileSync(join(cwd, 'b.tf'), edited), 'eu-west-1');
  await expect(pins(cwd, { write: true, minor: true, region })).rejects.toThrow(
    'Cannot write b.tf: it changed since it was read. No file was changed',
  );
  expect(readdirSync(cwd).map((name) => readFileSync(join(cwd, name), 'utf8'))).toEqual([files['a.tf'], edited]);
});

test('when the second file cannot be replaced, the first is put back', async () => {
  const files = { 'a.yaml': plans(OLD.k3s), 'b.yaml': plans(OLD.k3s) };
  const cwd = folderWith(files);
  const rename = fs.renameSync;
  const busy = jest.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if (String(to).endsWith('b.yaml')) throw Object.assign(new Error('busy'), { code: 'EBUSY' });
    rename(from, to);
  });
  await expect(pins(cwd, { write: true })).rejects.toThrow('Cannot write b.yaml: EBUSY. No file was changed');
  expect(busy).toHaveBeenCalledTimes(3);
  busy.mockRestore();
  expect(readdirSync(cwd).map((name) => readFileSync(join(cwd, name), 'utf8'))).toEqual(Object.values(files));
});
