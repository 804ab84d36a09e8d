import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { ScanReport } from '../lib/model/scan';
import { SAMPLE_DATE } from '../test/sandbox/account';
import { loopbackEnv } from '../test/sandbox/env';

const CLI = join(__dirname, '../dist/cli/patchwatch.mjs');
const PRELOADS = ['probe.cjs', '../test/cli/preload.cjs'].flatMap((file) => ['--require', join(__dirname, file)]);

/** Runs Node on the sample's date, and measures the whole process: wall and CPU milliseconds, and peak RSS. */
export async function runNode(args: string[], env: Record<string, string>) {
  const start = performance.now();
  const child = spawn(process.execPath, [...PRELOADS, ...args], {
    cwd: __dirname,
    env: { ...env, TEST_NOW: SAMPLE_DATE.toISOString(), AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true' },
    stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
  });
  const outputs = Promise.all([text(child.stdout!), text(child.stdio[3] as Readable)]);
  const [code] = await once(child, 'close');
  const wall = performance.now() - start;
  const [stdout, usage] = await outputs;
  return { code: code as number, stdout, wall, ...(JSON.parse(usage) as { megabytes: number; cpu: number }) };
}

/** The built `patchwatch scan`, against the double at `endpoint`. */
export async function runScan(endpoint: string, args: string[], env = {}) {
  const run = await runNode([CLI, 'scan', '--format', 'json', ...args], { ...loopbackEnv(endpoint), ...env });
  if (run.code === 2) throw new Error('patchwatch scan failed');
  return { ...run, report: JSON.parse(run.stdout) as ScanReport };
}

export const seconds = (milliseconds: number) => `${(milliseconds / 1000).toFixed(2)} s`;
