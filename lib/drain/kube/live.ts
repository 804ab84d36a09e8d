/** Reads a cluster with paged list calls, and no Kubernetes library. */
import { setMaxListeners } from 'node:events';
import type { RequestOptions } from 'node:https';
import { messageOf, UserError } from '../../model/errors';
import { failure, ok, type Failure, type Read } from '../../model/read';
import { record, word } from './fields';
import { assemble, KINDS, RESOURCES, slimObject } from './kinds';
import type { KubeCluster, KubeObject, KubeResource } from './objects';
import { get, type KubeResponse } from './request';

const PAGE_SIZE = 500;
const RESTARTS = 3;
/** Half a million objects of one kind. */
const MOST_PAGES = 1000;

function refusal({ status, body }: KubeResponse): Failure {
  if (status === 403) return failure('denied', 'denied');
  if (status === 200) return failure('other', 'the answer was not a Kubernetes list');
  return failure('other', [`HTTP ${status}`, word(body.message)].filter(Boolean).join(', '));
}

/** Half a list is never returned. */
async function listAll(server: string, resource: KubeResource, options: RequestOptions): Promise<Read<KubeObject[]>> {
  const { apiVersion, custom } = KINDS[resource];
  const path = `${server.replace(/\/+$/, '')}/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}/${resource}`;
  let objects: KubeObject[] = [];
  let tokens: string[] = [];
  for (let restarts = 0; ;) {
    const url = new URL(`${path}?limit=${PAGE_SIZE}`);
    const next = tokens.at(-1);
    if (next) url.searchParams.set('continue', next);
    const answer = await get(url, options);
    const { items, metadata } = answer.body;
    if (answer.status === 401) {
      throw new UserError(
        `${server} did not accept the credentials. Sign in again, and check that this identity has access to the cluster.`,
      );
    }
    if (answer.status === 404 && custom) return ok([]);
    // The snapshot that the pages came from has been compacted away.
    if (answer.status === 410 && restarts++ < RESTARTS) {
      [objects, tokens] = [[], []];
      continue;
    }
    if (answer.status !== 200 || !(Array.isArray(items) || items === null)) return refusal(answer);
    for (const item of items ?? []) objects.push(slimObject(resource, item));
    const token = word(record(metadata).continue);
    if (!token) return ok(objects);
    if (tokens.includes(token) || tokens.push(token) === MOST_PAGES) return failure('other', 'its pages never ended');
  }
}

/** Throws a `UserError` if the server or its pods cannot be read. Any other list that fails is marked as missing. */
export async function readWith(server: string, options: RequestOptions, signal?: AbortSignal): Promise<KubeCluster> {
  const finished = new AbortController();
  const either = AbortSignal.any(signal ? [signal, finished.signal] : [finished.signal]);
  setMaxListeners(0, either);
  try {
    const lists = await Promise.all(
      RESOURCES.map((resource) => listAll(server, resource, { ...options, signal: either })),
    );
    const cluster = assemble((resource) => lists[RESOURCES.indexOf(resource)] ?? ok([]), true);
    const { pods } = cluster.missing;
    if (pods === undefined) return cluster;
    const fix =
      pods.kind === 'denied'
        ? 'Grant the ClusterRole in examples/drain-rbac.yaml.'
        : "Check the server's address and health.";
    throw new UserError(`Cannot list the pods of ${server}: ${pods.reason}. ${fix}`);
  } catch (error) {
    if (error instanceof UserError) throw error;
    const reason = signal?.aborted
      ? 'it did not answer in time'
      : messageOf(error) || word((error as NodeJS.ErrnoException).code);
    throw new UserError(
      `Cannot read ${server}: ${reason}. Check its address and certificate, and that it can be reached from here.`,
      { cause: error },
    );
  } finally {
    finished.abort();
  }
}

export interface ClusterAccess {
  readonly server: string;
  /** The certificate authority, as PEM. */
  readonly ca: string | Buffer;
  readonly token: string;
}

export function readCluster({ server, ca, token }: ClusterAccess, signal?: AbortSignal): Promise<KubeCluster> {
  return readWith(server, { ca, headers: { authorization: `Bearer ${token}` } }, signal);
}
