import { createHash } from 'node:crypto';

/** A number from 0 up to 1 that depends on this text alone. */
export const hashOf = (text: string) => createHash('sha256').update(text).digest().readUInt32BE() / 2 ** 32;

/** Seeded choices. */
export function diceFor(seed: string) {
  let throws = 0;
  const next = () => hashOf(`${seed} ${throws++}`);
  const between = (least: number, most: number) => least + Math.floor(next() * (most - least + 1));
  return {
    between,
    chance: (share: number) => next() < share,
    pick: <T>(choices: readonly T[]) => choices[between(0, choices.length - 1)],
    some: <T>(choices: readonly T[], count: number) =>
      choices
        .map((choice) => ({ choice, rank: next() }))
        .sort((a, b) => a.rank - b.rank)
        .slice(0, count)
        .map(({ choice }) => choice),
  };
}

export type Dice = ReturnType<typeof diceFor>;
