import { setImmediate as nextTurn } from 'node:timers/promises';
import { SECOND } from '../../../lib/model/time';
import type { Service } from '../server';
import { AwsError, jsonCall, jsonInput } from '../wire';
import { interpret, MOST_EVENTS, requireKnown, StatesError, type Host } from './asl';
import { unlessRefused, type Iam } from './iam';
import type { Lambda } from './lambda';
import type { Metrics } from './metrics';
import type { Outcome } from './runtime';
import type { Cloud, Json, Resource } from './state';

const ENDINGS = {
  SUCCEEDED: 'ExecutionsSucceeded',
  FAILED: 'ExecutionsFailed',
  TIMED_OUT: 'ExecutionsTimedOut',
  ABORTED: 'ExecutionsAborted',
};

export interface Execution {
  machine: Resource;
  name: string;
  status: 'RUNNING' | keyof typeof ENDINGS;
  startedAt: number;
  stoppedAt?: number;
  /** The name and cause of what failed it. */
  error?: string;
  /** Of its history. */
  events: number;
  /** What AWS bills: each state that is entered, each retry, the start and the end. */
  transitions: number;
  largestPayload: number;
}

interface Running {
  deadline: number;
  sleepers: Set<{ at: number; wake(): void }>;
  calls: Set<Promise<unknown>>;
  /** Someone is waiting on its calls, one of which a test may be holding. */
  driven: boolean;
}

const never = () => new Promise<never>(() => {});

/** Standard workflows, on the simulated clock. */
export class StepFunctions {
  readonly executions: Execution[] = [];
  /** Whether Lambda refuses this task for want of concurrency. */
  throttles: (bundle: string, event: Json) => boolean = () => false;
  /** Runs a task's function. */
  invoke = (fn: Resource, event: Json): Promise<Outcome> => this.lambda.invoke(fn, event);
  private running = new Map<Execution, Running>();
  private draws = 0;
  private defect?: unknown;

  constructor(
    private cloud: Cloud,
    private iam: Iam,
    private lambda: Lambda,
    private metrics: Metrics,
  ) {}

  service: Service = (request) => {
    const { operation, input } = jsonInput(request);
    if (operation === 'ListExecutions')
      return jsonCall('states:ListExecutions', [input.stateMachineArn], () => this.list(input));
    if (operation !== 'StartExecution') throw new Error(`The sandbox has no states:${operation}`);
    return jsonCall('states:StartExecution', [input.stateMachineArn], () => {
      const machine = this.cloud.find('StepFunctions::StateMachine', input.stateMachineArn);
      if (!machine) throw new AwsError(400, 'StateMachineDoesNotExist', 'State Machine Does Not Exist');
      const { name, startedAt } =
        this.executions.find(({ name }) => name === input.name) ??
        this.start(machine, JSON.parse(input.input ?? '{}'), input.name);
      const executionArn = `${machine.arn.replace(':stateMachine:', ':execution:')}:${name}`;
      return { executionArn, startDate: startedAt / SECOND };
    });
  };

  private list({ stateMachineArn, maxResults }: Json) {
    const executions = this.executions
      .toReversed()
      .slice(0, maxResults)
      .map(({ name, status, startedAt }) => {
        const executionArn = `${stateMachineArn.replace(':stateMachine:', ':execution:')}:${name}`;
        return { executionArn, stateMachineArn, name, status, startDate: startedAt / SECOND };
      });
    return { executions };
  }

  /** Nothing runs before the next `step`. */
  start(machine: Resource, input: Json, name = this.cloud.nextId()) {
    const definition = JSON.parse(machine.props.DefinitionString);
    requireKnown(definition);
    const startedAt = this.cloud.now;
    const counts = { events: 2, transitions: 2, largestPayload: 0 };
    const execution: Execution = { machine, name, status: 'RUNNING', startedAt, ...counts };
    const deadline = startedAt + (definition.TimeoutSeconds ?? Infinity) * SECOND;
    const running: Running = { deadline, sleepers: new Set(), calls: new Set(), driven: false };
    this.executions.push(execution);
    this.running.set(execution, running);
    const host = this.hostOf(execution, running);
    host
      .sleep(0)
      .then(() => interpret(definition, input, host))
      .then(
        () => this.end(execution, 'SUCCEEDED'),
        (error) => {
          if (!(error instanceof StatesError)) this.defect = error;
          this.end(execution, 'FAILED', `${error.name}: ${error.message}`);
        },
      );
    return execution;
  }

  end(execution: Execution, status: keyof typeof ENDINGS, error?: string) {
    if (!this.running.delete(execution)) return;
    Object.assign(execution, { status, error, stoppedAt: this.cloud.now });
    const dimensions = { StateMachineArn: execution.machine.arn };
    this.metrics.put('AWS/States', ENDINGS[status], dimensions, 1);
    this.metrics.put('AWS/States', 'ExecutionTime', dimensions, this.cloud.now - execution.startedAt);
  }

  private async task({ machine }: Execution, arn: string, event: Json, timeoutSeconds = Infinity) {
    const fn = this.cloud.find('Lambda::Function', arn);
    if (!fn) throw new StatesError('Lambda.ResourceNotFoundException');
    if (!unlessRefused(() => this.iam.require(machine.props.RoleArn, 'lambda:InvokeFunction', arn))) {
      throw new StatesError('Lambda.AWSLambdaException', 'Access denied');
    }
    if (this.throttles(fn.attributes.bundle, event)) throw new StatesError('Lambda.TooManyRequestsException');
    const began = this.cloud.now;
    const { result, error, errorType = 'Runtime.ExitError' } = await this.invoke(fn, event);
    if (this.cloud.now - began > timeoutSeconds * SECOND) throw new StatesError('States.Timeout');
    if (error === undefined) return result;
    throw new StatesError(error === 'Task timed out' ? 'Sandbox.Timedout' : errorType, error);
  }

  private hostOf(execution: Execution, { sleepers, calls, deadline }: Running): Host {
    const isOver = () => execution.status !== 'RUNNING' || this.cloud.now >= deadline;
    return {
      invoke: (arn, event, timeoutSeconds) => {
        if (isOver()) return never();
        const call = this.task(execution, arn, event, timeoutSeconds);
        const ended: Promise<unknown> = Promise.allSettled([call]).then(() => calls.delete(ended));
        calls.add(ended);
        return ended.then(() => (isOver() ? never() : call));
      },
      sleep: (ms) => {
        if (ms > 0) execution.transitions++;
        return new Promise((wake) => sleepers.add({ at: this.cloud.now + ms, wake }));
      },
      record: (...events) => {
        execution.events += events.length;
        if (events[0].endsWith('StateEntered')) execution.transitions++;
        if (execution.events > MOST_EVENTS) throw new StatesError('States.Runtime', 'The history is full');
      },
      carry: (bytes) => (execution.largestPayload = Math.max(execution.largestPayload, bytes)),
      // Spread evenly, and the same on every run.
      random: () => (++this.draws * 0.618034) % 1,
    };
  }

  private dueAt({ sleepers, deadline, driven }: Running) {
    return driven ? Infinity : Math.min(deadline, ...[...sleepers].map(({ at }) => at));
  }

  nextDue() {
    return Math.min(...[...this.running.values()].map((running) => this.dueAt(running)));
  }

  /** Takes one execution that is due as far as it goes without waiting, and says whether there was one. */
  async step() {
    const due = [...this.running].filter(([, running]) => this.dueAt(running) <= this.cloud.now);
    if (due.length === 0) return false;
    const [[execution, running]] = this.cloud.ordered(due);
    running.driven = true;
    for (let busy = true; busy;) {
      for (const sleeper of running.sleepers) {
        if (sleeper.at <= this.cloud.now && running.sleepers.delete(sleeper)) sleeper.wake();
      }
      await nextTurn();
      busy = running.calls.size > 0;
      if (busy) await Promise.race(running.calls);
    }
    running.driven = false;
    if (this.defect) throw this.defect;
    if (this.cloud.now >= running.deadline) this.end(execution, 'TIMED_OUT');
    return true;
  }
}
