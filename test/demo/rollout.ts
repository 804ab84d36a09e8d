import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runApply } from '../../lib/cli/apply/run';
import { print, screenOf } from '../../lib/cli/terminal';
import { MINUTE } from '../../lib/model/time';
import { nodeOf, startFleet, stuckOn } from '../rollout/apply/fleet';
import { Account, SAMPLE_DATE } from '../sandbox/account';
import { stayOnLoopback } from '../sandbox/env';
import { pdb, pdbStatus, workload } from '../sandbox/kube-objects';
import { patchwatch } from './cli';
import { style } from './terminal';

const waves = [
  { name: 'staging', match: { tags: { env: 'staging' } }, soakDays: 3 },
  { name: 'prod', match: { tags: { env: 'prod' } } },
];

/** A patch round. `apply` runs in this process, so that its waits can move a simulated clock. */
export async function rolloutDemo() {
  let now = SAMPLE_DATE.getTime();
  const clock = { now: () => now, sleep: async (milliseconds: number) => void (now += milliseconds) };
  const account = new Account().publishUpTo(SAMPLE_DATE);
  const { server, updates, kubes, close } = await startFleet(['staging/batch', 'staging/web'], clock.now, account);
  const folder = mkdtempSync(join(tmpdir(), 'patchwatch-'));
  const heading = (text: string) => console.log(`\n${style('bold', text)}\n`);

  async function apply(exit: number) {
    const operator = {
      ...{ clock, screen: screenOf(), showProgress() {} },
      print: (text: string) => print(text.replace(join(folder, 'plan.json'), 'plan.json')),
      interruptible: (work) => work(new AbortController().signal),
    };
    const code = await runApply(join(folder, 'plan.json'), { wave: 'staging', yes: true, parallel: 3 }, operator);
    if (code !== exit) throw new Error(`patchwatch apply exited with ${code}`);
  }

  try {
    heading('The patch round.  $ patchwatch plan --out plan.json');
    const settings = { rollout: { waves } };
    const plan = await patchwatch(['plan', '--out', join(folder, 'plan.json')], {
      account,
      now: SAMPLE_DATE,
      settings,
    });
    console.log(plan);

    stayOnLoopback(server.url);
    const nodes = [nodeOf('batch'), nodeOf('web')];
    kubes.staging.objects = [...nodes, ...stuckOn('web')];
    updates.script('staging/batch', { takes: 7 * MINUTE });
    heading('$ patchwatch apply plan.json --wave staging --yes');
    await apply(1);

    const budget = pdb('api', { minAvailable: 1 }, { status: pdbStatus(2, 1, 2) });
    kubes.staging.objects = [...nodes, ...workload('api', { on: ['web-1', 'batch-1'] }), budget];
    updates.script('staging/web', { takes: 4 * MINUTE });
    heading('shop/api has been given a second replica, and the same command carries on.');
    await apply(0);
  } finally {
    stayOnLoopback();
    rmSync(folder, { recursive: true });
    await close();
  }
}
