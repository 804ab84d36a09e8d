import fc from 'fast-check';
import { parsers } from 'prettier/plugins/markdown';
import { renderMarkdown } from '../../../lib/scan/report/markdown';
import * as md from '../../../lib/text/markdown';
import { cluster, findingOn, PLACE, pool, reportOf, reportSaying, SNOOZED } from './reports';

const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];
const nodesOf = async (text) => flatten(await parsers.markdown.parse(text, {} as never));
const shapeOf = async (text) => (await nodesOf(text)).map(({ type }) => type).filter((type) => type !== 'text');
const pieces = [
  ...'a1 \n|\\`*_~#<>&$-+.!:',
  '```',
  '[a](b)',
  '<b>',
  '@team',
  'www.a.test',
  'https://a.test',
  'a@b.test',
];
const awkward = fc.string({ unit: fc.constantFrom(...pieces) }).filter((text) => text.trim() !== '');

test('a report gives the verdict, the gaps, the findings and then the commands', () => {
  const findings = [findingOn(pool('old', 90), { snoozed: SNOOZED }), findingOn(pool('web', 31))];
  const unchecked = [{ account: PLACE.account, region: 'us-east-2', reason: 'denied' }];
  const text = renderMarkdown(reportOf([cluster(), pool('old', 90), pool('web', 31)], { findings, unchecked }));
  expect(text).toContain('**2 findings: 1 warning, 1 snoozed. The scan is incomplete.** 0 of 2 node pools');
  expect(text).toMatch(/## Not checked[^]*denied[^]*## Findings[^]*nodegroup\/web[^]*Snoozed until 2027-02-01/);
  expect(text).toContain(`\`\`\`sh\n${findings[1].fix}\n\`\`\``);
});

test('an empty scan says that nothing was checked', () => {
  expect(renderMarkdown(reportOf([]))).toMatch(/\*\*No EKS cluster was found.*\*\*\n$/);
});

test('outside text never changes the shape of a report', async () => {
  const plain = await shapeOf(renderMarkdown(reportSaying('plain')));
  const hostile = '<b>x</b> | [a](https://a.test) **@team** ``` \n# www.a.test';
  expect(await shapeOf(renderMarkdown(reportSaying(hostile)))).toEqual(plain);
});

test('any text is one plain paragraph, one cell and one block', async () => {
  await fc.assert(
    fc.asyncProperty(awkward, async (text) => {
      const prose = await shapeOf(md.markdownText(text));
      expect(prose.filter((type) => type !== 'inlineCode')).toEqual(['root', 'paragraph']);
      expect(await shapeOf(`a ${md.markdownCode(text)}`)).toEqual(['root', 'paragraph', 'inlineCode']);
      const row = [md.markdownText(text), md.markdownCodeCell(text), 'end'];
      const table = await shapeOf(md.markdownTable(['a', 'b', 'c'], [row]));
      expect(table.filter((type) => type === 'tableCell')).toHaveLength(6);
      expect((await nodesOf(md.markdownBlock(text))).slice(1)).toMatchObject([{ type: 'code', value: text }]);
    }),
    { numRuns: 300 },
  );
});

test.each(['@team', '#12', 'GH-12', '(ops@a.test)', '_www.a.test', ':tada:'])(
  'GitHub finds nothing to link or draw in %s',
  (text) => {
    const shown = md.markdownText(text).replaceAll('\\', '');
    expect(shown).not.toContain(text);
    expect(shown.replaceAll('&#8203;', '')).toBe(text);
  },
);

test('only an HTTPS address becomes a link, and it cannot end the link early', () => {
  expect(md.markdownLink('notes', 'https://a.test/(x)|y')).toBe('[notes](https://a.test/%28x%29%7Cy)');
  expect(md.markdownLink('notes', 'javascript:void 0')).toBe('notes');
});

test('an alias can be copied as it is', () => {
  expect(md.markdownText('Set it to al2023@v20260714. Then wait.')).toBe('Set it to `al2023@v20260714`. Then wait.');
});

test('a command keeps the advice that comes before it', () => {
  const findings = [
    findingOn(cluster(), {
      fixKind: 'advice',
      fix: 'First move the nodes. Then run: aws eks update',
      fixParts: { leadIn: 'First move the nodes. Then', command: 'aws eks update' },
    }),
  ];
  expect(renderMarkdown(reportOf([cluster()], { findings }))).toContain(
    'move the nodes. Then run:\n\n```sh\naws eks update\n',
  );
});
