import { readPages } from '../../lib/aws/paging';
import { openSession } from '../../lib/aws/session';

/** Each page holds its own number. */
function list(tokenAfter: (page: number) => string | undefined) {
  let page = 0;
  return readPages(openSession().inRegion('eu-west-1'), 'eks:List', async () => [[++page], tokenAfter(page)]);
}

test('a listing may fill every page that is allowed', async () => {
  const { items, failure } = await list((page) => (page < 1000 ? `t${page}` : undefined));
  expect([items.length, failure]).toEqual([1000, undefined]);
});

test.each([
  ['the same token', () => 'again', 1, /^eks:List repeated a page/],
  ['a circle of tokens', (page) => `t${page % 3}`, 3, /^eks:List repeated a page/],
  ['ever new tokens', (page) => `t${page}`, 1000, /^eks:List had not ended after 1000 pages/],
])('a listing with %s ends as incomplete, and keeps what was read', async (_, tokenAfter, count, reason) => {
  const { items, failure } = await list(tokenAfter);
  expect(items).toHaveLength(count);
  expect(failure?.reason).toMatch(reason);
});
