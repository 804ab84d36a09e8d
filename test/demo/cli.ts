import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { accountServices } from '../sandbox/account';
import { loopbackEnv } from '../sandbox/env';
import { serve } from '../sandbox/server';

const ROOT = join(__dirname, '../..');

/** What the built CLI prints for an account at some time. Unless it is `offline`, the settings must name every feed. */
export async function patchwatch(args: string[], { account, now, settings, offline = true, exit = 0 }) {
  const server = await serve(accountServices(account));
  // The SDK compares this header with its own clock.
  server.hooks.push(async (_call, _request, next) => {
    const reply = await next();
    return { ...reply, headers: { ...reply.headers, date: now.toUTCString() } };
  });
  const cwd = mkdtempSync(join(tmpdir(), 'patchwatch-'));
  writeFileSync(join(cwd, 'patchwatch.yaml'), JSON.stringify(settings));
  const cli = ['--require', join(ROOT, 'test/cli/preload.cjs'), join(ROOT, 'dist/cli/patchwatch.mjs')];
  const env = {
    ...loopbackEnv(server.url),
    TEST_NOW: now.toISOString(),
    XDG_CACHE_HOME: cwd,
    PATCHWATCH_OFFLINE: offline ? '1' : '',
  };
  const {
    code = 0,
    stdout,
    stderr,
  } = await promisify(execFile)(process.execPath, [...cli, ...args], { cwd, env }).catch((error) => error);
  rmSync(cwd, { recursive: true });
  await server.close();
  if (code !== exit) throw new Error(`patchwatch ${args.join(' ')} exited with ${code}: ${stderr}`);
  return stdout;
}
