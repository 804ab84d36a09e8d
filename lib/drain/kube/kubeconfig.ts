/** Finds a context as kubectl does, except that there is no default server: without a kubeconfig nothing is read. */
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { isRecord } from '../../model/collections';
import { messageOf, UserError } from '../../model/errors';
import { sentenceList } from '../../text/prose';
import { shellCommand } from '../../text/shell';
import { parseDocuments } from './documents';
import { list, record, word, type Fields } from './fields';

const PATHS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];
const SECTIONS = ['context', 'cluster', 'user'] as const;

type Merged = Record<(typeof SECTIONS)[number], Map<string, Fields>> & { current: string };

/** One context, with its cluster and user as the kubeconfig spells them, and every path absolute. */
export interface KubeContext {
  readonly name: string;
  readonly server: string;
  readonly cluster: Fields;
  readonly user: Fields;
}

function withAbsolutePaths(entry: Fields, folder: string): Fields {
  const paths = PATHS.filter((key) => entry[key]).map((key) => [key, resolve(folder, word(entry[key]))] as const);
  const exec = record(entry.exec);
  const command = word(exec.command);
  return {
    ...entry,
    ...Object.fromEntries(paths),
    ...(/[\\/]/.test(command) && { exec: { ...exec, command: resolve(folder, command) } }),
  };
}

/** The first file to name a thing wins. */
function mergeFile(merged: Merged, file: string): void {
  try {
    const [config = {}] = parseDocuments(readFileSync(file));
    if (!isRecord(config)) throw new UserError('is not a mapping');
    merged.current ||= word(config['current-context']);
    for (const section of SECTIONS) {
      for (const entry of list(config[`${section}s`], record)) {
        const name = word(entry.name);
        if (merged[section].has(name)) continue;
        merged[section].set(name, withAbsolutePaths(record(entry[section]), dirname(file)));
      }
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return;
    // A TypeError quotes the misplaced value, which may be a credential.
    const problem = error instanceof TypeError ? 'has a field of the wrong type' : messageOf(error);
    throw new UserError(`The kubeconfig ${file} ${code ? `cannot be read (${code})` : problem}.`);
  }
}

/** The alerts name a context by its cluster's ARN, as the AWS CLI does. */
function howToAdd(context: string | undefined): string {
  const [, region = 'REGION', name = 'CLUSTER'] =
    /^arn:[\w-]+:eks:([\w-]+):\d+:cluster\/(.+)$/.exec(context ?? '') ?? [];
  return `For EKS, add one with: ${shellCommand(['aws', 'eks', 'update-kubeconfig', '--region', region, '--name', name])}`;
}

export function findContext(kubeconfig: string | undefined, wanted: string | undefined): KubeContext {
  const listed =
    kubeconfig === undefined ? (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean) : [kubeconfig];
  const files = listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const merged: Merged = { context: new Map(), cluster: new Map(), user: new Map(), current: '' };
  for (const file of files) mergeFile(merged, file);
  if (merged.context.size === 0) {
    throw new UserError(
      `There is no kubeconfig with a context at ${files.join(' or ')}. Name one with --kubeconfig, or read a dump with --from.\n${howToAdd(wanted)}`,
    );
  }
  const name = wanted ?? merged.current;
  const context = merged.context.get(name);
  if (!context) {
    const problem = wanted === undefined && !name ? 'no current context' : `no context "${name}"`;
    const known = sentenceList([...merged.context.keys()].sort(), 50);
    throw new UserError(`The kubeconfig has ${problem}. Give --context one of ${known}.\n${howToAdd(wanted)}`);
  }
  const cluster = merged.cluster.get(word(context.cluster)) ?? {};
  const address = word(cluster.server);
  const server = address.includes('://') ? address : `https://${address}`;
  if (!/^https?:\/\/[^/]/.test(server) || !URL.canParse(server)) {
    throw new UserError(
      `Context ${name} names the cluster "${word(context.cluster)}", for which the kubeconfig has no valid server.`,
    );
  }
  const user = context.user ? merged.user.get(word(context.user)) : {};
  if (!user) throw new UserError(`Context ${name} names the user "${word(context.user)}", whom the kubeconfig lacks.`);
  return { name, server, cluster, user };
}
