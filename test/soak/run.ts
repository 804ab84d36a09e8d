/** `npm run soak [-- SEED [single]]`: a year of alerts under faults. The last line is the result, as JSON. */
import { closeSandboxes } from '../sandbox';
import { stayOnLoopback } from '../sandbox/env';
import { FORMS } from './forms';
import { soak } from './soak';

async function main() {
  stayOnLoopback();
  const seed = Number(process.argv[2] ?? 1);
  const form = process.argv[3] ?? 'organization';
  if (!Number.isInteger(seed) || !Object.hasOwn(FORMS, form)) throw new Error('Usage: npm run soak -- [SEED [single]]');
  const began = performance.now();
  const { faults, figures, expected } = await soak({
    form,
    seed,
    days: 365,
    clusters: 40,
    start: new Date('2025-07-20T12:00:00Z'),
    onDay: (day) => day % 73 === 0 && console.log(`Day ${day} of 365`),
  });
  await closeSandboxes();

  const kinds = {};
  for (const { what } of expected) kinds[what] = (kinds[what] ?? 0) + 1;
  console.log(
    'Expected:',
    Object.entries(kinds)
      .map(([what, count]) => `${count} ${what}`)
      .join(', '),
  );
  for (const [fault, list] of Object.entries(faults)) for (const item of list) console.log(fault, JSON.stringify(item));
  console.log(JSON.stringify({ ...figures, form, seed, seconds: Math.round((performance.now() - began) / 1000) }));
  const clean = figures.lost + figures.falselyResolved + figures.duplicates === 0;
  process.exitCode = clean && figures.expected > 100 && figures.messagesPerWeek <= 10 ? 0 : 1;
}

void main();
