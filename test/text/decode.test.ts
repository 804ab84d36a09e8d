import fc from 'fast-check';
import { decodeText, undecodedLine } from '../../lib/text/decode';
import { yamlComments } from '../../lib/text/yaml-comments';

const lineOf = (bytes) => undecodedLine(bytes, decodeText(bytes), yamlComments(decodeText(bytes)));

test('any text in UTF-8, or in UTF-16 with a mark, comes back whole and is not refused', () => {
  const texts = fc.string({ unit: 'binary' }).map((text) => `a${text.replaceAll('\0', '')}\ufffd`);
  fc.assert(
    fc.property(texts, (text) => {
      const marked = () => Buffer.from(`\ufeff${text}`, 'utf16le');
      for (const bytes of [Buffer.from(text), Buffer.from(`\ufeff${text}`), marked(), marked().swap16()]) {
        expect([decodeText(bytes), lineOf(bytes)]).toEqual([text, undefined]);
      }
    }),
  );
});

test.each([
  ['# é\na: b # é\n', undefined],
  ['a: [b, # é\n  c]\n', undefined],
  ['a: | # é\n  b\n# é\n---\n# é\n', undefined],
  ['# é\na: b#é\n', 2],
  ["a: 'b\n  # é'\n", 2],
  ['a: >\n  b\n  # é\n', 3],
  ['--- |\n# é\n', 2],
])('in the YAML %j, saved as Windows-1252, the line to refuse is %s', (text, line) => {
  expect(lineOf(Buffer.from(text, 'latin1'))).toBe(line);
});
