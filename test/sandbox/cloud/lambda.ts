import { HOUR, MINUTE } from '../../../lib/model/time';
import type { Reply, Request, Service } from '../server';
import { jsonCall } from '../wire';
import { unlessRefused, type Iam, type Principal } from './iam';
import type { Metrics } from './metrics';
import { Runtime, type Outcome } from './runtime';
import type { Sqs } from './sqs';
import type { Cloud, Json, Resource } from './state';

interface Queued {
  arn: string;
  event: Json;
  attempts: number;
  queuedAt: number;
  dueAt: number;
}

/** Invocations: direct, asynchronous with retries and a failure destination, and from queues. */
export class Lambda {
  readonly runtime: Runtime;
  readonly logs: { function: string; group: string; at: number; line: string }[] = [];
  /** Every finished invocation. */
  readonly invocations: (Outcome & { function: string; at: Date; took: number })[] = [];
  private queued: Queued[] = [];

  constructor(
    private cloud: Cloud,
    private iam: Iam,
    private sqs: Sqs,
    private metrics: Metrics,
  ) {
    this.runtime = new Runtime(cloud, (fn, line) => this.log(fn, line));
  }

  /** A function that may not write its log loses its metrics with it. */
  private log(fn: Resource, line: string) {
    const group = fn.props.LoggingConfig?.LogGroup ?? `/aws/lambda/${fn.ref}`;
    const stream = `arn:aws:logs:${fn.region}:${this.cloud.account}:log-group:${group}:log-stream:latest`;
    unlessRefused(() => {
      for (const action of ['logs:CreateLogStream', 'logs:PutLogEvents'])
        this.iam.require(fn.props.Role, action, stream);
      this.logs.push({ function: fn.attributes.bundle, group, at: this.cloud.now, line });
      this.metrics.readEmbedded(line);
    });
  }

  async invoke(fn: Resource, event: Json) {
    const began = this.cloud.now;
    const outcome = await this.runtime.run(fn, event);
    this.log(fn, `END ${outcome.error ?? ''}`.trim());
    this.invocations.push({
      function: fn.attributes.bundle,
      at: new Date(this.cloud.now),
      took: this.cloud.now - began,
      ...outcome,
    });
    this.metrics.put('AWS/Lambda', 'Invocations', { FunctionName: fn.ref }, 1, began);
    this.metrics.put('AWS/Lambda', 'Errors', { FunctionName: fn.ref }, outcome.error === undefined ? 0 : 1, began);
    return outcome;
  }

  invokeLater(principal: Principal, arn: string, event: Json) {
    this.iam.require(principal, 'lambda:InvokeFunction', arn);
    this.queued.push({ arn, event, attempts: 0, queuedAt: this.cloud.now, dueAt: this.cloud.now });
  }

  /** The caller only waits meanwhile, so time passes without regard to it. */
  private async invokeFor(request: Request, arn: string): Promise<Reply> {
    const caller = this.runtime.invocationOf(request)!;
    caller.held++;
    const { result, error } = await this.invoke(
      this.cloud.find('Lambda::Function', arn)!,
      JSON.parse(request.body.toString()),
    );
    caller.held--;
    if (error === undefined) return { status: 200, body: JSON.stringify(result) };
    return {
      status: 200,
      headers: { 'x-amz-function-error': 'Unhandled' },
      body: JSON.stringify({ errorMessage: error }),
    };
  }

  service: Service = (request) => {
    const name = decodeURIComponent(request.url.pathname.split('/')[3]);
    const arn = this.cloud.find('Lambda::Function', name)?.arn ?? name;
    if (request.headers['x-amz-invocation-type'] !== 'Event') {
      return { ...jsonCall('lambda:InvokeFunction', [arn], () => {}), run: () => this.invokeFor(request, arn) };
    }
    const call = jsonCall('lambda:InvokeFunction', [arn], () =>
      this.invokeLater('user', arn, JSON.parse(request.body.toString() || '{}')),
    );
    return { ...call, run: async () => ({ ...(await call.run()), status: 202 }) };
  };

  private async attempt(entry: Queued) {
    const fn = this.cloud.find('Lambda::Function', entry.arn);
    if (!fn) return;
    const { error } = await this.invoke(fn, entry.event);
    if (error === undefined) return;
    const config = this.cloud
      .all('Lambda::EventInvokeConfig')
      .find(({ props }) => props.FunctionName === fn.ref)?.props;
    const attempts = entry.attempts + 1;
    const dueAt = this.cloud.now + attempts * MINUTE;
    const fresh = dueAt - entry.queuedAt < (config?.MaximumEventAgeInSeconds * 1000 || 6 * HOUR);
    if (fresh && attempts <= (config?.MaximumRetryAttempts ?? 2)) {
      this.queued.push({ ...entry, attempts, dueAt });
      return;
    }
    this.metrics.put('AWS/Lambda', 'AsyncEventsDropped', { FunctionName: fn.ref }, 1);
    const record = {
      version: '1.0',
      timestamp: this.cloud.isoNow,
      requestContext: {
        functionArn: `${fn.arn}:$LATEST`,
        condition: 'RetriesExhausted',
        approximateInvokeCount: attempts,
      },
      requestPayload: entry.event,
      responsePayload: { errorMessage: error },
    };
    const destination = config?.DestinationConfig?.OnFailure?.Destination;
    if (destination) unlessRefused(() => this.sqs.send(fn.props.Role, destination, JSON.stringify(record)));
    const dead = fn.props.DeadLetterConfig?.TargetArn;
    if (dead) unlessRefused(() => this.sqs.send(fn.props.Role, dead, JSON.stringify(entry.event)));
  }

  private sources() {
    return this.cloud.all('Lambda::EventSourceMapping').flatMap(({ props }) => {
      const fn = this.cloud.find('Lambda::Function', props.FunctionName);
      const queue = this.cloud.find('SQS::Queue', props.EventSourceArn);
      if (!fn || !queue || props.Enabled === false) return [];
      const allowed = unlessRefused(() => {
        for (const action of ['ReceiveMessage', 'DeleteMessage', 'GetQueueAttributes']) {
          this.iam.require(fn.props.Role, `sqs:${action}`, queue.arn);
        }
        this.iam.requireKey(fn.props.Role, queue, ['kms:Decrypt']);
      });
      return allowed ? [{ fn, queue, props }] : [];
    });
  }

  private async consume({ fn, queue, props }: ReturnType<Lambda['sources']>[number]) {
    const Records = this.sqs.receive(queue, props.BatchSize ?? 10);
    if (Records.length === 0) return false;
    const { result, error } = await this.invoke(fn, { Records });
    const partial = props.FunctionResponseTypes?.includes('ReportBatchItemFailures');
    const failed: string[] = ((partial && result?.batchItemFailures) || []).map((item: Json) => item.itemIdentifier);
    // An identifier that is not in the batch fails all of it.
    if (error === undefined && failed.every((id) => Records.some(({ messageId }) => messageId === id))) {
      for (const { messageId } of Records) if (!failed.includes(messageId)) this.sqs.delete(queue, messageId);
    }
    return true;
  }

  /** Runs one thing that is due, and says whether there was one. */
  async step() {
    const [entry] = this.cloud.ordered(this.queued.filter(({ dueAt }) => dueAt <= this.cloud.now));
    if (entry) {
      this.queued = this.queued.filter((other) => other !== entry);
      await this.attempt(entry);
      return true;
    }
    const batches = this.sources().flatMap((source) => {
      const length = this.cloud.chaos.overlap ? (source.props.ScalingConfig?.MaximumConcurrency ?? 5) : 1;
      return Array.from({ length }, () => this.consume(source));
    });
    return (await Promise.all(batches)).includes(true);
  }

  /** When a retry is next due, or a message next visible. */
  nextDue() {
    const visible = this.sources().flatMap(({ queue }) => this.sqs.messages(queue).map(({ visibleAt }) => visibleAt));
    return Math.min(...this.queued.map(({ dueAt }) => dueAt), ...visible);
  }
}
