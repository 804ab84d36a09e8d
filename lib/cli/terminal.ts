import { messageOf } from '../model/errors';
import { truncate } from '../text/prose';
import { paint, type Screen } from '../text/terminal';
import { neutralise } from '../text/unsafe';
import { EXIT } from './exit';

const CLEAR_LINE = '\r\x1b[K';
let progress: string | undefined;

function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== 'dumb';
}

/** A pipe or a file gets no colour and no wrapping, so that `grep` sees whole lines. */
export function screenOf(stream: NodeJS.WriteStream = process.stdout): Screen {
  return {
    width: stream.isTTY ? stream.columns || 80 : Infinity,
    colour: isTerminal(stream) && !process.env.NO_COLOR,
  };
}

/** One line on stderr that each call replaces. Anything printed clears it. */
export function showProgress(text: string): void {
  if (!isTerminal(process.stderr)) return;
  process.stderr.write(CLEAR_LINE + truncate(neutralise(text), screenOf(process.stderr).width - 1));
  progress = text;
}

function clearProgress(): void {
  if (progress !== undefined) process.stderr.write(CLEAR_LINE);
  progress = undefined;
}

/** Keeps the line free while another program may write to the terminal. */
export async function withoutProgress<T>(work: () => Promise<T>): Promise<T> {
  const shown = progress;
  clearProgress();
  const result = await work();
  if (shown !== undefined) showProgress(shown);
  return result;
}

/** Writes a rendered result as it is. */
export function print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  clearProgress();
  stream.write(text);
}

/** For what a person should know and a program reading stdout should not get. */
export function printNotice(message: string, prefix = ''): void {
  clearProgress();
  process.stderr.write(`${prefix}${message.split('\n').map(neutralise).join('\n')}\n`);
}

export function printError(message: string): void {
  printNotice(message, `${paint(screenOf(process.stderr), 'critical', 'error:')} `);
}

/** A reader that leaves early, such as `head`, is no failure, and the exit code still tells the result. */
export function guardStreams(): void {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    printError(`Cannot write the result: ${messageOf(error)}`);
    process.exitCode = EXIT.usage;
  });
  process.stderr.on('error', () => undefined);
}

export function exitOnceWritten(): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit()));
}

/** Runs work that Ctrl-C stops in good order. A second Ctrl-C ends the process at once. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => {
    controller.abort();
  };
  process.once('SIGINT', abort);
  try {
    return await work(controller.signal);
  } finally {
    process.off('SIGINT', abort);
    clearProgress();
  }
}
