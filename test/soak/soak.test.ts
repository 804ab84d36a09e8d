import { closeSandboxes } from '../sandbox';
import { judgeChannel } from './channel';
import { soak } from './soak';

const run = { form: 'organization', seed: 7, days: 42, clusters: 15, start: new Date('2025-10-25T12:00:00Z') };
let result;

beforeAll(async () => {
  result = await soak(run);
}, 300_000);
afterAll(closeSandboxes);

test('six weeks of faults, outages and crashes lose, invent and repeat nothing', () => {
  expect(result.faults).toEqual({ lost: [], falselyResolved: [], repeated: [] });
  expect(result.figures).toMatchObject({ lost: 0, falselyResolved: 0, duplicates: 0 });
  expect(result.figures.expected).toBeGreaterThan(15);
  expect(result.figures.kills).toBeGreaterThan(0);
  expect(result.figures.messagesPerWeek).toBeLessThanOrEqual(10);
});

describe('the judge of the soak notices', () => {
  const judged = (changes) => judgeChannel({ ...run, ...result, cutOff: [], ...changes }).figures;
  const patch = () => result.messages.find(({ text }) => text.includes('patched after'));

  test('a message that never came', () => {
    expect(judged({ messages: result.messages.filter(({ text }) => text !== patch().text) }).lost).toBeGreaterThan(0);
  });

  test('a message that came twice', () => {
    expect(judged({ messages: [...result.messages, patch()] }).duplicates).toBe(judged({}).duplicates + 1);
  });

  test('a page that never came, came twice, or was resolved too soon', () => {
    const [page, ...others] = result.incidents;
    expect(judged({ incidents: others }).lost).toBe(1);
    expect(judged({ incidents: [page, page, ...others] }).duplicates).toBe(judged({}).duplicates + 1);
    expect(judged({ incidents: [{ ...page, resolvedAt: page.openedAt }, ...others] }).falselyResolved).toBe(1);
  });

  test('a patch that never happened', () => {
    expect(
      judged({ expected: result.expected.filter(({ what }) => what !== 'patched') }).falselyResolved,
    ).toBeGreaterThan(0);
  });
});
