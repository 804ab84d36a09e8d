/** What AWS tells every account alike, such as its releases, so that one account's read serves the others. */
import { remembered, unique } from '../model/collections';
import type { Read } from '../model/read';
import { SECOND } from '../model/time';

/** For how long one account's read keeps the others waiting. After that they read for themselves. */
const WAIT = 2 * SECOND;

export interface PublicQuery<T> {
  readonly keys: readonly string[];
  /** Reads with this account's own credentials, and answers for every key that it is given. */
  readonly read: (keys: readonly string[]) => Promise<ReadonlyMap<string, Read<T>>>;
  /**
   * Whether an answer may pass between accounts. Both the account that read it and the one that takes it must agree.
   *
   * @default - any but a failure
   */
  readonly isPublic?: (answer: Read<T>, key: string) => boolean;
}

/** `topic` names the region and the kind of data, and so fixes `T`. */
export type PublicData = <T>(topic: string, query: PublicQuery<T>) => Promise<ReadonlyMap<string, Read<T>>>;

/** For a session that has nobody to share with. */
export const UNSHARED: PublicData = (_topic, { keys, read }) => read(unique(keys));

interface Slot {
  answer?: Read<unknown>;
  /** Settles when the latest read ends, or has taken too long. */
  reading?: Promise<unknown>;
}

/** For one scan, since nothing in it grows stale. */
export function openPublicData(): PublicData {
  const slots = new Map<string, Slot>();

  return async <T>(topic: string, { keys, read, isPublic = ({ ok }) => ok }: PublicQuery<T>) => {
    const slot = (key: string): Slot => remembered(slots, `${topic}/${key}`, () => ({}));
    const answers = new Map<string, Read<T>>();
    const lacks = (key: string): boolean => {
      const answer = slot(key).answer as Read<T> | undefined;
      if (answer && isPublic(answer, key)) answers.set(key, answer);
      return !answers.has(key);
    };

    async function readOwn(some: readonly string[]): Promise<void> {
      if (some.length === 0) return;
      const work = read(some).then((own) => {
        for (const [key, answer] of own) {
          answers.set(key, answer);
          if (isPublic(answer, key)) slot(key).answer = answer;
        }
      });
      let timer: NodeJS.Timeout | undefined;
      const reading = Promise.race([Promise.allSettled([work]), new Promise((end) => (timer = setTimeout(end, WAIT)))]);
      for (const key of some) slot(key).reading = reading;
      await work.finally(() => {
        clearTimeout(timer);
        for (const key of some) if (slot(key).reading === reading) slot(key).reading = undefined;
      });
    }

    const wanted = unique(keys).filter(lacks);
    const awaited = wanted.filter((key) => slot(key).reading !== undefined);
    await Promise.all([
      Promise.all(awaited.map(async (key) => slot(key).reading)).then(() => readOwn(awaited.filter(lacks))),
      readOwn(wanted.filter((key) => !slot(key).reading)),
    ]);
    // In the order that was asked for, whichever account was first.
    return new Map(keys.map((key) => [key, answers.get(key) as Read<T>]));
  };
}
