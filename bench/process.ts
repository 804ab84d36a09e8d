import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { ScanReport } from '../lib/model/scan';
import { SAMPLE_DATE } from '../test/sandbox/account';
import type { Outcome } from '../test/sandbox/cloud/runtime';
import { loopbackEnv } from '../test/sandbox/env';

const CLI = join(__dirname, '../dist/cli/patchwatch.mjs');
const PRELOADS = ['probe.cjs', '../test/cli/preload.cjs'].flatMap((file) => ['--require', join(__dirname, file)]);

function spawnNode(args: string[], env: Record<string, string>, ...more: 'ipc'[]) {
  return spawn(process.execPath, [...PRELOADS, ...args], {
    cwd: __dirname,
    env: { ...env, TEST_NOW: SAMPLE_DATE.toISOString(), AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true' },
    stdio: ['ignore', 'pipe', 'inherit', 'pipe', ...more],
  });
}

/** The whole process's wall and CPU milliseconds, and its peak RSS. */
async function measured(child: ChildProcess) {
  const start = performance.now();
  const outputs = Promise.all([text(child.stdout!), text(child.stdio[3] as Readable)]);
  const [code] = await once(child, 'exit');
  const wall = performance.now() - start;
  const [stdout, usage] = await outputs;
  return { code: code as number, stdout, wall, ...(JSON.parse(usage) as { megabytes: number; cpu: number }) };
}

/** Runs Node on the sample's date, and measures it. */
export const runNode = (args: string[], env: Record<string, string>) => measured(spawnNode(args, env));

/** The same for a bundle that is kept warm between invocations. `stop` gives the measures. */
export function startInstance(directory: string, env: Record<string, string>) {
  const child = spawnNode([join(__dirname, 'instance.cjs'), join(directory, 'index.js')], env, 'ipc');
  const used = measured(child);
  return {
    async invoke(event: unknown, invokedFunctionArn: string, timeout: number): Promise<Outcome & { cpu: number }> {
      child.send({ event, invokedFunctionArn, timeout });
      const [outcome] = await Promise.race([once(child, 'message'), used.then(() => [{ error: 'It exited' }])]);
      return outcome;
    },
    stop() {
      child.disconnect();
      return used;
    },
  };
}

/** The built `patchwatch scan`, against the double at `endpoint`. */
export async function runScan(endpoint: string, args: string[], env = {}) {
  const run = await runNode([CLI, 'scan', '--format', 'json', ...args], { ...loopbackEnv(endpoint), ...env });
  if (run.code === 2) throw new Error('patchwatch scan failed');
  return { ...run, report: JSON.parse(run.stdout) as ScanReport };
}

export const seconds = (milliseconds: number) => `${(milliseconds / 1000).toFixed(2)} s`;
