/** Whoever runs `apply`: their terminal, their Ctrl-C and their clock. */
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '../../rollout/apply/live/clock';
import type { Screen } from '../../text/terminal';
import { neutralise } from '../../text/unsafe';
import { interruptible, print, screenOf, showProgress } from '../terminal';

interface Output {
  readonly screen: Screen;
  readonly print: (text: string) => void;
}

export interface Terminal extends Output {
  readonly ask: (question: string) => Promise<string>;
}

export interface Operator extends Output {
  readonly clock: Clock;
  readonly showProgress: (text: string) => void;
  /** Absent where nobody can be asked. */
  readonly terminal?: Terminal;
  readonly interruptible: typeof interruptible;
}

/** Ctrl-C and Ctrl-D give an empty answer. */
function ask(question: string): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    const leave = (): void => {
      process.stderr.write('\n');
      resolve('');
    };
    lines.once('close', leave).question(neutralise(question), (answer) => {
      lines.off('close', leave).close();
      resolve(answer);
    });
  });
}

/** A CI system that cancels a job may send SIGTERM, and its log should say what is still running too. */
async function interruptibleOrTerminated<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interrupt = (): void => {
    process.emit('SIGINT');
  };
  process.once('SIGTERM', interrupt);
  try {
    return await interruptible(work);
  } finally {
    process.off('SIGTERM', interrupt);
  }
}

export const OPERATOR: Operator = {
  clock: {
    now: () => Date.now(),
    sleep: (milliseconds, signal) => sleep(milliseconds, undefined, { signal }).catch(() => undefined),
  },
  screen: screenOf(),
  print,
  showProgress,
  terminal:
    process.stdin.isTTY && process.stderr.isTTY
      ? {
          screen: screenOf(process.stderr),
          print: (text) => {
            print(text, process.stderr);
          },
          ask,
        }
      : undefined,
  interruptible: interruptibleOrTerminated,
};
