import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checksPage } from '../../scripts/checks-page';

test('docs/checks.md is what `npm run docs` writes', () => {
  const page = readFileSync(join(__dirname, '../../docs/checks.md'), 'utf8');
  expect(page.replaceAll('\r\n', '\n')).toBe(checksPage());
});
