/** The part of the Amazon States Language that our definition uses. Anything else is refused, never ignored. */
import { SECOND } from '../../../lib/model/time';
import type { Json } from './state';

export const MOST_EVENTS = 25_000;
export const MOST_PAYLOAD_BYTES = 256 * 1024;
const MOST_INLINE_CONCURRENCY = 40;

const FLOW = ['Type', 'Next', 'End', 'ResultPath'];
const FIELDS: Record<string, string[]> = {
  machine: ['StartAt', 'States', 'TimeoutSeconds'],
  processor: ['StartAt', 'States', 'ProcessorConfig'],
  Task: [...FLOW, 'Resource', 'Parameters', 'TimeoutSeconds', 'Retry', 'Catch'],
  Map: [...FLOW, 'ItemsPath', 'ItemSelector', 'ItemProcessor', 'MaxConcurrency'],
  Pass: [...FLOW, 'Result'],
  retrier: ['ErrorEquals', 'IntervalSeconds', 'MaxAttempts', 'BackoffRate', 'MaxDelaySeconds', 'JitterStrategy'],
  catcher: ['ErrorEquals', 'Next', 'ResultPath'],
};

/** Throws on what the interpreter would not honour. */
export function requireKnown(node: Json, kind = 'machine') {
  const unknown = Object.keys(node).find((field) => !FIELDS[kind]?.includes(field));
  if (unknown) throw new Error(`The sandbox cannot run ${unknown} in a ${kind}`);
  if ((node.ProcessorConfig?.Mode ?? 'INLINE') !== 'INLINE') throw new Error('The sandbox runs only an inline Map');
  for (const state of Object.values<Json>(node.States ?? {})) requireKnown(state, state.Type);
  for (const retrier of node.Retry ?? []) requireKnown(retrier, 'retrier');
  for (const catcher of node.Catch ?? []) requireKnown(catcher, 'catcher');
  if (node.ItemProcessor) requireKnown(node.ItemProcessor, 'processor');
}

/** An error of the language, by its name. Any other is the sandbox's own. */
export class StatesError extends Error {
  constructor(name: string, cause = '') {
    super(cause);
    this.name = name;
  }
}

/** What an execution needs from around it. */
export interface Host {
  /** Rejects with a `StatesError`. */
  invoke(resource: string, input: Json, timeoutSeconds?: number): Promise<Json>;
  sleep(ms: number): Promise<void>;
  /** Adds to the history. */
  record(...events: string[]): void;
  /** Sees each value that passes between states. */
  carry(bytes: number): void;
  /** From 0 to 1, for jitter. */
  random(): number;
}

function keysOf(path: string) {
  if (!/^\$\$?(\.\w+)*$/.test(path)) throw new Error(`The sandbox cannot follow the path ${path}`);
  return path.split('.').slice(1);
}

function select(path: string, input: Json, context?: Json) {
  const value = keysOf(path).reduce((inner, key) => inner?.[key], path.startsWith('$$') ? context : input);
  if (value === undefined) throw new StatesError('States.Runtime', `${path} is not in the input`);
  return value;
}

function fill(template: Json, input: Json, context?: Json): Json {
  if (typeof template !== 'object' || template === null || Array.isArray(template)) return template;
  return Object.fromEntries(
    Object.entries<Json>(template).map(([key, value]) =>
      key.endsWith('.$') ? [key.slice(0, -2), select(value, input, context)] : [key, fill(value, input, context)],
    ),
  );
}

function place(input: Json, result: Json, path: string | null = '$') {
  const put = (within: Json, [key, ...rest]: string[]): Json =>
    key === undefined ? result : { ...within, [key]: put(within?.[key], rest) };
  return path === null ? input : put(input, keysOf(path));
}

const UNCATCHABLE = ['States.Runtime', 'States.DataLimitExceeded'];

function handlerFor(handlers: Json[] = [], error: unknown) {
  if (!(error instanceof StatesError) || UNCATCHABLE.includes(error.name)) return undefined;
  return handlers.find(({ ErrorEquals }) => ErrorEquals.includes(error.name) || ErrorEquals.includes('States.ALL'));
}

/** Runs a definition to its output. */
export function interpret(definition: Json, first: Json, host: Host): Promise<Json> {
  function carried(value: Json) {
    const bytes = Buffer.byteLength(JSON.stringify(value));
    host.carry(bytes);
    if (bytes > MOST_PAYLOAD_BYTES) throw new StatesError('States.DataLimitExceeded', `${bytes} bytes`);
    return value;
  }

  async function task(state: Json, input: Json) {
    const payload = carried(state.Parameters ? fill(state.Parameters, input) : input);
    const retries = new Map<Json, number>();
    for (;;) {
      host.record('LambdaFunctionScheduled', 'LambdaFunctionStarted');
      try {
        const result = await host.invoke(state.Resource, payload, state.TimeoutSeconds);
        host.record('LambdaFunctionSucceeded');
        return carried(result ?? null);
      } catch (error) {
        host.record('LambdaFunctionFailed');
        const retrier = handlerFor(state.Retry, error);
        const done = retries.get(retrier) ?? 0;
        if (!retrier || done >= (retrier.MaxAttempts ?? 3)) throw error;
        retries.set(retrier, done + 1);
        const { IntervalSeconds = 1, BackoffRate = 2, MaxDelaySeconds = Infinity, JitterStrategy } = retrier;
        const seconds = Math.min(IntervalSeconds * BackoffRate ** done, MaxDelaySeconds);
        await host.sleep(Math.ceil(seconds * SECOND * (JitterStrategy === 'FULL' ? host.random() : 1)));
      }
    }
  }

  async function map(state: Json, input: Json) {
    const items: Json[] = select(state.ItemsPath ?? '$', input);
    const results: Json[] = [];
    const waiting = items.entries();
    async function lane() {
      for (const [Index, Value] of waiting) {
        host.record('MapIterationStarted');
        const item = state.ItemSelector ? fill(state.ItemSelector, input, { Map: { Item: { Index, Value } } }) : Value;
        results[Index] = await run(state.ItemProcessor, item);
        host.record('MapIterationSucceeded');
      }
    }
    host.record('MapStateStarted');
    await Promise.all(
      Array.from({ length: Math.min(state.MaxConcurrency || Infinity, MOST_INLINE_CONCURRENCY) }, lane),
    );
    host.record('MapStateSucceeded');
    return carried(results);
  }

  const kinds = { Task: task, Map: map, Pass: (state: Json, input: Json) => state.Result ?? input };

  async function run({ StartAt, States }: Json, input: Json): Promise<Json> {
    for (let name = StartAt; name !== undefined;) {
      const state = States[name];
      host.record(`${state.Type}StateEntered`);
      try {
        input = place(input, await kinds[state.Type as keyof typeof kinds](state, input), state.ResultPath);
        name = state.Next;
      } catch (error) {
        const catcher = handlerFor(state.Catch, error);
        if (!catcher) throw error;
        input = place(input, { Error: (error as Error).name, Cause: (error as Error).message }, catcher.ResultPath);
        name = catcher.Next;
      }
      carried(input);
      host.record(`${state.Type}StateExited`);
    }
    return input;
  }

  return run(definition, carried(first));
}
