import { analyse, type DrainOptions } from '../../drain/analyse';
import { indexCluster } from '../../drain/cluster-index';
import { connect } from '../../drain/kube/connect';
import { readDumps } from '../../drain/kube/dump';
import { loadDump } from '../../drain/kube/dump-file';
import { findContext } from '../../drain/kube/kubeconfig';
import type { KubeCluster } from '../../drain/kube/objects';
import { drainJson } from '../../drain/report/json';
import { drainTable } from '../../drain/report/table';
import type { Drainer } from '../../drain/result';
import { unique } from '../../model/collections';
import { UserError } from '../../model/errors';
import type { FailOn } from '../exit';
import { print, screenOf, showProgress, withoutProgress } from '../terminal';
import { drainExitCode } from './exit';
import { watchDrain } from './watch';

export interface DrainFlags {
  readonly context?: string;
  readonly kubeconfig?: string;
  readonly from?: readonly string[];
  readonly assumeComplete?: true;
  readonly nodegroup?: readonly string[];
  readonly node?: readonly string[];
  readonly by?: Drainer;
  readonly watch?: true;
  readonly interval?: number;
  readonly format: 'table' | 'json';
  readonly failOn: FailOn;
}

function report(cluster: KubeCluster, source: string, options: Omit<DrainOptions, 'now'>, flags: DrainFlags): number {
  const now = new Date();
  const result = analyse(indexCluster(cluster), { ...options, now });
  print(flags.format === 'json' ? drainJson(result, now) : drainTable(result, source, screenOf()));
  return drainExitCode([...result.holds, ...result.pods], flags.failOn);
}

export async function runDrain(flags: DrainFlags): Promise<number> {
  const { from, kubeconfig, assumeComplete = false, watch } = flags;
  if (assumeComplete && !from) throw new UserError('--assume-complete describes a dump. Name one with --from.');
  if (flags.interval !== undefined && !watch) throw new UserError('--interval needs --watch.');
  const selection = { nodegroups: flags.nodegroup, nodes: flags.node, by: flags.by };
  if (from) {
    const dumps = await Promise.all(unique(from).map(loadDump));
    return report(readDumps(dumps, assumeComplete), dumps.map(({ name }) => name).join(', '), selection, flags);
  }

  const context = findContext(kubeconfig, flags.context);
  // A fix may be pasted after the current context has changed, so each names its own.
  const kubectlFlags = [...(kubeconfig === undefined ? [] : ['--kubeconfig', kubeconfig]), '--context', context.name];
  const options = { ...selection, kubectlFlags };
  showProgress(`Reading ${context.name}…`);
  const read = connect(context, withoutProgress);
  if (watch) return watchDrain(read, options, flags);
  return report(await read(new AbortController().signal), context.name, options, flags);
}
