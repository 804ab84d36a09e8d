/**
 * The stored format of the table. An item has these attributes:
 *
 * - `pk`: the key.
 * - `version`: the format version of the key's value. That of a further part is always 1.
 * - `revision`: changes with each write. A write succeeds only if it is still the one that was read.
 * - `json` or `gzip`: the value, compressed when it is large.
 * - `parts`: how many further items, keyed `KEY#REVISION#N`, hold the rest of `gzip`.
 * - `expiresAt`: when DynamoDB may delete the item.
 */
import { randomUUID } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import {
  ConditionalCheckFailedException,
  DeleteItemCommand,
  DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  type AttributeValue,
} from '@aws-sdk/client-dynamodb';
import { openClient } from '../../aws/client';
import { TABLE_EXPIRY, TABLE_KEY } from '../../model/deployment';
import { SECOND } from '../../model/time';
import { versionOf } from './migrations';

/** Smaller values stay readable in the console. */
const COMPRESS_FROM = 4000;
/** Under DynamoDB's 400 KB an item. */
const PART_BYTES = 350_000;
const READ_ATTEMPTS = 5;

type Item = Record<string, AttributeValue>;

/** Identifies one write of a key. */
export interface Revision {
  readonly id: string;
  /** Further items that hold the rest of a large value. */
  readonly parts: number;
}

export interface Stored<T> {
  readonly value: T;
  readonly revision: Revision;
  /** The value's format version, if this release writes a later one. */
  readonly olderVersion?: number;
}

/** JSON values of any size, each replaced atomically. */
export interface Table {
  read<T>(key: string): Promise<Stored<T> | undefined>;
  /** Writes only if the key is still at `expected`, or still absent. Gives undefined when someone else wrote first. */
  write(key: string, value: unknown, expected: Revision | undefined, expires?: Date): Promise<Revision | undefined>;
}

function partKeys(key: string, { id, parts }: Revision): string[] {
  return Array.from({ length: parts }, (_, index) => `${key}#${id}#${index + 1}`);
}

function encode(value: unknown): Item[] {
  const json = JSON.stringify(value);
  if (json.length < COMPRESS_FROM) return [{ json: { S: json } }];
  const bytes = gzipSync(json);
  return Array.from({ length: Math.ceil(bytes.length / PART_BYTES) }, (_, index) => ({
    gzip: { B: bytes.subarray(index * PART_BYTES, (index + 1) * PART_BYTES) },
  }));
}

function decode(items: readonly Item[]): unknown {
  const json = items[0]?.json?.S ?? gunzipSync(Buffer.concat(items.flatMap(({ gzip }) => gzip?.B ?? []))).toString();
  return JSON.parse(json);
}

export function openTable(TableName: string): Table {
  const client = openClient(DynamoDBClient);
  const keyOf = (key: string): Item => ({ [TABLE_KEY]: { S: key } });
  const itemOf = (key: string, fields: Item | undefined): Item => ({
    ...keyOf(key),
    version: { N: String(versionOf(key)) },
    ...fields,
  });

  async function get(key: string): Promise<Item | undefined> {
    const { Item } = await client.send(new GetItemCommand({ TableName, Key: keyOf(key), ConsistentRead: true }));
    if (Item && !(Number(Item.version?.N) <= versionOf(key))) {
      throw new Error(
        `Table item ${key} has format version ${Item.version?.N ?? 'none'}, and this patchwatch reads ${versionOf(key)}. ` +
          'Deploy the version of patchwatch that wrote it, or a later one.',
      );
    }
    return Item;
  }

  /** A part that cannot be deleted wastes a little space and nothing else. */
  async function discardParts(key: string, revision: Revision | undefined): Promise<void> {
    const keys = revision ? partKeys(key, revision) : [];
    await Promise.allSettled(keys.map((part) => client.send(new DeleteItemCommand({ TableName, Key: keyOf(part) }))));
  }

  return {
    async read<T>(key: string): Promise<Stored<T> | undefined> {
      for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        const head = await get(key);
        if (!head) return undefined;
        const revision = { id: head.revision?.S ?? '', parts: Number(head.parts?.N ?? 0) };
        const parts = await Promise.all(partKeys(key, revision).map(get));
        // A missing part means that a writer has just replaced the value.
        if (!parts.every((part) => part !== undefined)) continue;
        const version = Number(head.version?.N);
        const olderVersion = version < versionOf(key) ? version : undefined;
        return { value: decode([head, ...parts]) as T, revision, olderVersion };
      }
      throw new Error(`Table item ${key} lacks some of its parts. Restore the table from point-in-time recovery.`);
    },

    async write(key, value, expected, expires): Promise<Revision | undefined> {
      const [head, ...parts] = encode(value);
      const revision = { id: randomUUID(), parts: parts.length };
      // The parts go first, under keys of their own, so that the one conditional write below switches all of it.
      await Promise.all(
        partKeys(key, revision).map((part, index) =>
          client.send(new PutItemCommand({ TableName, Item: itemOf(part, parts[index]) })),
        ),
      );
      const Item = itemOf(key, {
        ...head,
        revision: { S: revision.id },
        parts: { N: String(revision.parts) },
        ...(expires && { [TABLE_EXPIRY]: { N: String(Math.ceil(expires.getTime() / SECOND)) } }),
      });
      try {
        await client.send(
          new PutItemCommand({
            TableName,
            Item,
            // Our own revision passes too: the SDK repeats a write whose answer was lost.
            ConditionExpression: `#revision = :ours OR ${expected ? '#revision = :read' : 'attribute_not_exists(#revision)'}`,
            ExpressionAttributeNames: { '#revision': 'revision' },
            ExpressionAttributeValues: {
              ':ours': { S: revision.id },
              ...(expected && { ':read': { S: expected.id } }),
            },
          }),
        );
      } catch (error) {
        if (!(error instanceof ConditionalCheckFailedException)) throw error;
        await discardParts(key, revision);
        return undefined;
      }
      await discardParts(key, expected);
      return revision;
    },
  };
}
