/** Reads what `kubectl get -o json` or `-o yaml` saved. */
import { isRecord } from '../../model/collections';
import { messageOf, UserError } from '../../model/errors';
import { failure, ok } from '../../model/read';
import { decodeText } from '../../text/decode';
import { isJson, parseDocuments } from './documents';
import { groupOf, type Fields } from './fields';
import { assemble, DUMP_COMMAND, InvalidObject, KINDS, RESOURCES, slimObject } from './kinds';
import type { KubeCluster, KubeObject, KubeResource } from './objects';

/** Node holds no longer string than 512 MiB, and parsed YAML takes several times its size. */
const MOST_MB = { JSON: 500, YAML: 200 };
export const MOST_DUMP_BYTES = MOST_MB.JSON * 1e6;

export interface Dump {
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** By `namespace/name`, so that an object which was dumped twice counts once. */
type Found = Map<KubeResource, Map<string, KubeObject>>;

const BY_KIND = new Map(RESOURCES.map((resource) => [KINDS[resource].kind, resource]));
const REMAKE = `Make a dump with: ${DUMP_COMMAND} > cluster.json`;

export function tooLarge(name: string): UserError {
  return new UserError(
    `${name} is over the limit of ${MOST_MB.JSON} MB for JSON and ${MOST_MB.YAML} MB for YAML. Read the cluster without --from, or dump JSON through \`jq -c\`, which is far smaller.`,
  );
}

/** Add-ons reuse kinds: Longhorn has a Node. */
function resourceOf(kind: string, apiVersion: unknown): KubeResource | undefined {
  const resource = BY_KIND.get(kind);
  if (!resource || typeof apiVersion !== 'string') return resource;
  return groupOf(apiVersion) === groupOf(KINDS[resource].apiVersion) ? resource : undefined;
}

function listOf(found: Found, resource: KubeResource): Map<string, KubeObject> {
  const objects = found.get(resource) ?? new Map<string, KubeObject>();
  found.set(resource, objects);
  return objects;
}

function collectList(found: Found, kind: string, { apiVersion, items, metadata }: Fields): void {
  if (items !== null && !Array.isArray(items)) throw new UserError(`holds a ${kind} that has no list of items`);
  if (isRecord(metadata) && metadata.continue) throw new UserError(`holds only one page of a ${kind}`);
  // The API's own lists, such as a PodList, name the kind once. An empty one proves that there are none.
  const resource = resourceOf(kind.slice(0, -'List'.length), apiVersion);
  if (resource) listOf(found, resource);
  const implied = kind === 'List' ? {} : { kind: kind.slice(0, -'List'.length), apiVersion };
  for (const item of items ?? []) collect(found, isRecord(item) && !item.kind ? { ...item, ...implied } : item);
}

function collect(found: Found, document: unknown): void {
  if (Array.isArray(document)) {
    for (const item of document) collect(found, item);
    return;
  }
  if (!isRecord(document)) throw new UserError('holds text that is no Kubernetes object');
  const { kind, apiVersion } = document;
  // kubectl writes a list's kind after its items, so the kind is what a cut takes first.
  if ('items' in document && (typeof kind !== 'string' || !kind.endsWith('List'))) {
    throw new UserError('is truncated: its items are not followed by "kind: List"');
  }
  if (typeof kind !== 'string') throw new UserError('is truncated, or holds an object that has no kind');
  if (kind === 'List' || (kind.endsWith('List') && 'items' in document)) {
    collectList(found, kind, document);
    return;
  }
  const resource = resourceOf(kind, apiVersion);
  if (!resource) return;
  const object = slimObject(resource, document);
  listOf(found, resource).set(`${object.namespace}/${object.name}`, object);
}

function collectDump(found: Found, { name, bytes }: Dump): void {
  if (bytes.length > MOST_DUMP_BYTES) throw tooLarge(name);
  const text = decodeText(bytes);
  if (!isJson(text) && bytes.length > MOST_MB.YAML * 1e6) throw tooLarge(name);
  try {
    const documents = parseDocuments(bytes, text);
    if (documents.length === 0) throw new UserError('is empty');
    collect(found, documents);
  } catch (error) {
    const message = messageOf(error);
    const problem = error instanceof InvalidObject ? `${name}: ${message}` : `${name} ${message}.`;
    throw new UserError(`${problem}\n${REMAKE}`, { cause: error });
  }
}

/** A kind of which the dumps hold nothing is missing, unless they are said to be `complete`. */
export function readDumps(dumps: readonly Dump[], complete: boolean): KubeCluster {
  const found: Found = new Map();
  for (const dump of dumps) collectDump(found, dump);
  if (!found.get('pods')?.size) {
    throw new UserError(`There is no pod in ${dumps.map(({ name }) => name).join(' or ')}.\n${REMAKE}`);
  }
  return assemble((resource) => {
    const objects = found.get(resource);
    return objects || complete ? ok([...(objects?.values() ?? [])]) : failure('absent', 'not in the dump');
  }, complete);
}
