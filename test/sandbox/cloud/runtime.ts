import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { loopbackEnv } from '../env';
import type { Request } from '../server';
import type { Cloud, Json, Resource } from './state';

export interface Outcome {
  result?: Json;
  /** Set when the handler threw, timed out or was killed. */
  error?: string;
  /** The name of what it threw. */
  errorType?: string;
}

export interface Invocation {
  fn: Resource;
  /** The actions that it has called so far. */
  calls: string[];
  deadline: number;
  /** Set while the handler has nothing to do until that time. */
  waitingUntil?: number;
  /** Its calls that a test or another function holds. While there is one, time passes without regard to it. */
  held: number;
  end(outcome: Outcome): void;
}

interface Instance {
  caller: string;
  version: string;
  worker: Worker;
  exited: Promise<unknown>;
  invocation?: Invocation;
}

/** V8's compiled code for each bundle, which more than halves a cold start. */
const codeCache = new Map<string, Uint8Array>();

/** Runs bundles in warm worker threads. Time skips ahead only when every running handler is waiting. */
export class Runtime {
  private instances: Instance[] = [];
  private started = 0;

  constructor(
    private cloud: Cloud,
    private log: (fn: Resource, line: string) => void,
  ) {}

  run(fn: Resource, event: Json): Promise<Outcome> {
    const version = JSON.stringify([fn.arn, fn.props]);
    const instance = this.instances.find((i) => i.version === version && !i.invocation) ?? this.start(fn, version);
    const deadline = this.cloud.now + (fn.props.Timeout ?? 3) * 1000;
    const context = {
      functionName: fn.ref,
      functionVersion: '$LATEST',
      invokedFunctionArn: fn.arn,
      memoryLimitInMB: String(fn.props.MemorySize ?? 128),
      awsRequestId: this.cloud.nextId(),
      logGroupName: fn.props.LoggingConfig?.LogGroup,
      logStreamName: instance.caller,
    };
    return new Promise((resolve) => {
      const end = (outcome: Outcome) => {
        instance.invocation = undefined;
        resolve(outcome);
        setImmediate(() => this.passTime());
      };
      instance.invocation = { fn, calls: [], held: 0, deadline, end };
      instance.worker.postMessage({ event: JSON.stringify(event), context, deadline });
    });
  }

  private start(fn: Resource, version: string) {
    const caller = `function-${++this.started}`;
    const [module, handler] = fn.props.Handler.split('.');
    const { directory, bundle } = fn.attributes;
    const cachedData = codeCache.get(bundle);
    const aws = Object.entries(loopbackEnv(this.cloud.url)).filter(([name]) => name.startsWith('AWS_'));
    const worker = new Worker(join(__dirname, 'worker.mjs'), {
      execArgv: [],
      workerData: { clock: this.cloud.clock, file: join(directory, `${module}.js`), handler, caller, cachedData },
      env: {
        ...fn.props.Environment?.Variables,
        ...Object.fromEntries(aws),
        PATCHWATCH_OFFLINE: this.cloud.feedsOn ? '' : '1',
        AWS_REGION: fn.region,
        AWS_ACCESS_KEY_ID: caller,
        AWS_LAMBDA_FUNCTION_NAME: fn.ref,
        AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
        LAMBDA_TASK_ROOT: directory,
      },
    });
    const exited = new Promise((resolve) => worker.once('exit', resolve));
    const instance: Instance = { caller, version, worker, exited };
    worker.on('error', (error) => {
      this.log(fn, `Uncaught Exception ${error.stack}`);
      this.stop(instance, error.message);
    });
    worker.on('message', ({ log, outcome, waitingUntil, compiled }) => {
      const { invocation } = instance;
      if (compiled) codeCache.set(bundle, compiled);
      else if (log !== undefined) for (const line of log.trimEnd().split('\n')) this.log(fn, line);
      else if (outcome) invocation?.end(outcome.result ? { result: JSON.parse(outcome.result) } : outcome);
      else if (invocation) {
        invocation.waitingUntil = waitingUntil;
        this.passTime();
      }
    });
    this.instances.push(instance);
    return instance;
  }

  private stop(instance: Instance, error: string) {
    this.instances = this.instances.filter((other) => other !== instance);
    instance.invocation?.end({ error });
    // terminate() can strike inside zlib, which aborts the whole process on Node 20.
    instance.worker.postMessage({ exit: true });
    return instance.exited;
  }

  passTime() {
    const running = this.instances.filter(({ invocation }) => invocation && !invocation.held);
    const wakes = running.map(({ invocation }) => Math.min(invocation!.waitingUntil ?? NaN, invocation!.deadline));
    if (running.length === 0 || wakes.some(Number.isNaN)) return;
    this.cloud.now = Math.max(this.cloud.now, Math.min(...wakes));
    for (const instance of running) {
      instance.invocation!.waitingUntil = undefined;
      if (instance.invocation!.deadline <= this.cloud.now) void this.stop(instance, 'Task timed out');
      else instance.worker.postMessage({ wake: true });
    }
  }

  private instanceOf(request: Request) {
    const [caller] = String(request.headers['x-sandbox-request']).split('/');
    return this.instances.find((instance) => instance.caller === caller);
  }

  /** The running invocation that sent a request. */
  invocationOf(request: Request) {
    return this.instanceOf(request)?.invocation;
  }

  /** For a hook: never answers, and lets simulated time run on to the caller's time-out. */
  hang(request: Request) {
    this.instanceOf(request)?.worker.postMessage({ hung: request.headers['x-sandbox-request'] });
    return new Promise<never>(() => {});
  }

  async kill(invocation: Invocation, error = 'Runtime exited with error: signal: killed') {
    const instance = this.instances.find((candidate) => candidate.invocation === invocation);
    if (instance) await this.stop(instance, error);
  }

  /** Ends every instance, so that the next invocations start cold. */
  async recycle() {
    await Promise.all(this.instances.map((instance) => this.stop(instance, 'The sandbox was closed')));
  }
}
