import { join } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import { runApply, type ApplyFlags } from '../../../lib/cli/apply/run';
import { folderWith } from '../../cli/run';
import { SAMPLE_DATE } from '../../sandbox/account';
import { stayOnLoopback } from '../../sandbox/env';
import { planOf, startFleet, stepFor } from './fleet';

const closers: (() => unknown)[] = [];
afterEach(() => Promise.all(closers.splice(0).map((close) => close())));

interface RunOptions extends Partial<ApplyFlags> {
  /** A file to apply in place of `plan`. */
  saved?: string;
  /** What is typed at the prompt. Without it there is no terminal. */
  answer?: string;
  /** What happens while the question waits. */
  onAsk?: () => unknown;
  /** Stands for Ctrl-C. */
  signal?: AbortSignal;
}

/** A fleet on a clock that each sleep moves on, and `apply` in this process, with a plan of the groups as they are now. */
export async function startWorld(names: string[], prepare?: (fleet: Awaited<ReturnType<typeof startFleet>>) => void) {
  let now = SAMPLE_DATE.getTime();
  const sleeps: number[] = [];
  const clock = {
    now: () => now,
    async sleep(milliseconds: number) {
      const wake = now + milliseconds;
      sleeps.push(milliseconds);
      await nextTick();
      now = Math.max(now, wake);
    },
  };
  const fleet = await startFleet(names, clock.now);
  closers.push(fleet.close);
  stayOnLoopback(fleet.server.url);
  prepare?.(fleet);
  const plan = planOf(names.map((name) => stepFor(name, fleet.groups[name])));

  async function apply({ answer, onAsk, saved, signal = new AbortController().signal, ...flags }: RunOptions = {}) {
    const file = saved ?? join(folderWith({ 'plan.json': JSON.stringify(plan) }), 'plan.json');
    let [output, onTerminal] = ['', ''];
    const print = (text: string) => void (output += text);
    const screen = { width: Infinity, colour: false };
    const show = (text: string) => ((onTerminal += text), print(text));
    const ask = async (question: string) => (show(question), onAsk?.(), answer);
    const code = await runApply(
      file,
      { wave: 'prod', parallel: 3, yes: answer === undefined || undefined, ...flags },
      {
        ...{ clock, print, screen, showProgress() {} },
        terminal: answer === undefined ? undefined : { screen, print: show, ask },
        interruptible: (work) => work(signal),
      },
    );
    return { code, onTerminal, output: output.replaceAll(file, 'plan.json') };
  }

  /** Runs `act` once, just before the first call of this action is answered. */
  function before(action: string, act: () => unknown) {
    let done = false;
    fleet.server.hooks.push(async (call, _request, next) => {
      if (call.action === action && !done) {
        done = true;
        await act();
      }
      return next();
    });
  }

  const begin = (name: string, to?: string) => {
    const [cluster, group] = name.split('/');
    return fleet.updates.begin(fleet.region.clusters.get(cluster), group, to);
  };
  const { history, requests } = fleet.updates;
  return { ...fleet, history, requests, plan, clock, sleeps, apply, before, begin };
}
