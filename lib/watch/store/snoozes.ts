/** The snoozes that people add from the CLI. They share one item, so an IAM policy can allow that key alone. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Snooze } from '../../config/config';
import { isRecord } from '../../model/collections';
import { messageOf, UserError } from '../../model/errors';
import { hasEnded } from '../../model/time';
import type { Stored, Table } from './table';

export const SNOOZES_KEY = 'snoozes';
const VERSION = 1;

export const MOST_SNOOZES = 200;
/** A larger value could be spread over further items, which that policy does not allow. */
const MOST_KILOBYTES = 300;
const WRITE_ATTEMPTS = 30;

export type StoredSnooze = Required<Snooze>;

interface Document {
  readonly version: typeof VERSION;
  readonly snoozes: readonly StoredSnooze[];
}

/** The table answered, with an item that this version of patchwatch cannot use. */
export class UnreadableSnoozes extends UserError {}

const damaged = (): Error =>
  new UnreadableSnoozes(
    `The stored snoozes do not count, because table item ${SNOOZES_KEY} is damaged. ` +
      'Restore or delete that item, as docs/snoozes.md describes.',
  );

const isPattern = (value: unknown): boolean => [value].flat().every((glob) => typeof glob === 'string');

/** To pass over a key that we do not know would silence more than was asked. */
function isMatch(match: unknown): boolean {
  if (!isRecord(match)) return false;
  const { tags = {}, account, region, cluster, resource, check, severity, ...unknown } = match;
  if (!isRecord(tags) || Object.keys(unknown).length > 0) return false;
  const given = [account, region, cluster, resource, check, severity, ...Object.values(tags)].filter(
    (pattern) => pattern !== undefined,
  );
  return given.length > 0 && given.every(isPattern);
}

function isSnooze(value: unknown): value is StoredSnooze {
  if (!isRecord(value)) return false;
  const { id, by, reason, addedAt, until, match } = value;
  return (
    [id, by, reason].every((text) => typeof text === 'string') &&
    [addedAt, until].every((day) => typeof day === 'string' && /^\d{4}-\d\d-\d\d/.test(day) && Date.parse(day) > 0) &&
    isMatch(match)
  );
}

/** Tells a fault of the item from a failure to reach the table. */
function explain(error: unknown): never {
  const { code } = error as { code?: unknown };
  if (error instanceof SyntaxError || String(code).startsWith('Z_')) throw damaged();
  if (!messageOf(error).startsWith(`Table item ${SNOOZES_KEY}`)) throw error;
  throw new UnreadableSnoozes(`The stored snoozes do not count. ${messageOf(error)}`);
}

async function readInForce(table: Table, now: Date): Promise<Stored<StoredSnooze[]> | undefined> {
  const stored = await table.read<unknown>(SNOOZES_KEY).catch(explain);
  if (!stored) return undefined;
  const { version, snoozes } = isRecord(stored.value) ? stored.value : {};
  if (typeof version === 'number' && version > VERSION) {
    throw new UnreadableSnoozes(
      `The stored snoozes do not count, because they have format version ${version} and this patchwatch reads ` +
        `${VERSION}. Use the version of patchwatch that wrote them, or a later one.`,
    );
  }
  if (version !== VERSION || !Array.isArray(snoozes) || !snoozes.every(isSnooze)) throw damaged();
  return { ...stored, value: snoozes.filter(({ until }) => !hasEnded(until, now)) };
}

/** Those in force, oldest first. */
export async function readSnoozes(table: Table, now: Date): Promise<StoredSnooze[]> {
  return (await readInForce(table, now))?.value ?? [];
}

/**
 * When another writer gets in first, `change` runs again on what that one stored. That may include our own change, if
 * the answer to our write was lost.
 */
async function update(table: Table, now: Date, change: (snoozes: StoredSnooze[]) => StoredSnooze[]): Promise<void> {
  for (let attempt = 1; attempt <= WRITE_ATTEMPTS; attempt++) {
    const stored = await readInForce(table, now);
    const document: Document = { version: VERSION, snoozes: change(stored?.value ?? []) };
    if (await table.write(SNOOZES_KEY, document, stored?.revision)) return;
    await sleep(Math.random() * 30 * attempt);
  }
  throw new UserError(`Others changed the snoozes ${WRITE_ATTEMPTS} times in a row, so nothing was stored. Try again.`);
}

export function addSnooze(table: Table, snooze: StoredSnooze, now: Date): Promise<void> {
  return update(table, now, (before) => {
    const after = [...before.filter(({ id }) => id !== snooze.id), snooze];
    if (after.length <= MOST_SNOOZES && Buffer.byteLength(JSON.stringify(after)) <= MOST_KILOBYTES * 1000) return after;
    throw new UserError(
      `A deployment stores at most ${MOST_SNOOZES} snoozes, of ${MOST_KILOBYTES} KB together. Remove some with ` +
        '`patchwatch snooze remove`, or cover several with one pattern.',
    );
  });
}

/** Removes all of them or none, and gives what it removed. */
export async function removeSnoozes(table: Table, ids: readonly string[], now: Date): Promise<StoredSnooze[]> {
  let removed: StoredSnooze[] | undefined;
  await update(table, now, (before) => {
    const found = (removed ??= before.filter(({ id }) => ids.includes(id)));
    const unknown = ids.filter((id) => !found.some((snooze) => snooze.id === id));
    if (unknown.length === 0) return before.filter(({ id }) => !ids.includes(id));
    throw new UserError(
      `No snooze in force has the id ${unknown.join(' or ')}, so nothing was removed. ` +
        '`patchwatch snooze list` shows the ids.',
    );
  });
  return removed ?? [];
}
