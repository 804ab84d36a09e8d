import { withDefaults } from '../../lib/config/config';
import { locationsOf, type Route } from '../../lib/config/routes';
import type { FeedSettings, Settings } from '../../lib/config/settings';
import type { FlawFeed } from '../../lib/model/flaw';
import { MINUTE } from '../../lib/model/time';
import { type Account, type Organization } from './account';
import { Alarms } from './cloud/alarms';
import { DynamoDb } from './cloud/dynamodb';
import { Events } from './cloud/events';
import { gate, type Interruption, type Moment } from './cloud/gate';
import { Iam } from './cloud/iam';
import {
  cloudFormationService,
  cloudWatchService,
  eventBridgeService,
  eventSourcesService,
  logsService,
} from './cloud/inspection';
import { Lambda } from './cloud/lambda';
import { Metrics } from './cloud/metrics';
import { S3 } from './cloud/s3';
import { secretsService } from './cloud/secrets';
import { Sns } from './cloud/sns';
import { Sqs } from './cloud/sqs';
import { RESPONSE_PATH, Stacks } from './cloud/stacks';
import { Cloud, type Json, type Resource } from './cloud/state';
import { StepFunctions } from './cloud/step-functions';
import { synthesise } from './cloud/synth';
import type { Double } from './destinations/double';
import { PagerDuty } from './destinations/pagerduty';
import { Teams } from './destinations/teams';
import { Webhooks } from './destinations/webhook';
import { serve, type Request, type Server } from './server';
import { Slack } from './slack';

export type Bundle =
  'comparator' | 'ami-release' | 'health' | 'slack-notifier' | 'setup' | 'drain-preflight' | 'account-scanner';
export type EditTemplate = (template: Json, stackName: string) => void;

const QUEUE_METRICS_EVERY = 5 * MINUTE;

/** A deployment, and the AWS and Slack around it. Nothing runs unless one of these methods is running. */
export class Sandbox {
  /** The deployment's own. */
  readonly account: Account;
  readonly cloud;
  readonly iam;
  readonly metrics;
  readonly sqs;
  readonly lambda;
  readonly stepFunctions;
  readonly sns;
  readonly events;
  readonly alarms;
  readonly dynamodb;
  readonly s3;
  readonly stacks;
  readonly slack;
  readonly teams;
  readonly webhooks;
  readonly pagerduty;
  readonly secrets = new Map<string, string>();
  readonly onClose: (() => unknown)[] = [];
  /** Whose schedules fire as soon as they are created. The tick's is left out by default, to keep a deploy quick. */
  fireAtCreation: Bundle[] = ['comparator'];
  server!: Server;
  private feeds?: FeedSettings;
  private config = withDefaults();
  private interruptions = new Set<Interruption>();

  constructor(
    readonly organization: Organization,
    region: string,
    now: Date | string,
  ) {
    this.account = organization.home;
    const cloud = (this.cloud = new Cloud(this.account.id, region));
    organization.now = () => cloud.now;
    cloud.now = new Date(now).getTime();
    this.iam = new Iam(cloud);
    this.metrics = new Metrics(cloud);
    this.sqs = new Sqs(cloud, this.iam, this.metrics);
    this.lambda = new Lambda(cloud, this.iam, this.sqs, this.metrics);
    this.stepFunctions = new StepFunctions(cloud, this.iam, this.lambda, this.metrics);
    this.sns = new Sns(cloud, this.iam, this.sqs, this.lambda);
    this.events = new Events(cloud, this.iam, this.sqs, this.lambda);
    this.alarms = new Alarms(cloud, this.metrics, this.sns);
    this.dynamodb = new DynamoDb(cloud, this.iam);
    this.s3 = new S3(cloud);
    this.stacks = new Stacks(cloud, this.lambda, this.dynamodb, this.s3);
    const host = { url: () => cloud.url, now: () => cloud.now, hang: (request: Request) => this.hang(request) };
    this.slack = new Slack(host);
    this.teams = new Teams(host);
    this.webhooks = new Webhooks(host);
    this.pagerduty = new PagerDuty(host);
  }

  async start() {
    const { runtime } = this.lambda;
    const principal = (request: Request) => runtime.invocationOf(request)?.fn.props.Role ?? 'user';
    await this.dynamodb.start();
    this.server = await serve({
      ...this.organization.services(),
      dynamodb: (request) => this.dynamodb.service(request, principal(request)),
      sns: (request) => this.sns.service(request, principal(request)),
      sqs: (request) => this.sqs.service(request, principal(request)),
      lambda: (request) => (request.method === 'GET' ? eventSourcesService(this.cloud) : this.lambda.service)(request),
      s3: this.s3.service,
      states: this.stepFunctions.service,
      cloudformation: cloudFormationService(this.cloud, this.stacks),
      monitoring: cloudWatchService(this.cloud, this.alarms),
      logs: logsService(this.cloud, this.lambda),
      events: eventBridgeService(this.cloud),
      secretsmanager: secretsService(this.cloud, this.secrets),
      unsigned: (request) =>
        (request.url.pathname === RESPONSE_PATH ? this.stacks.responseService : this.doubleAt(request).service)(
          request,
        ),
    });
    this.server.hooks.push(gate(this.cloud, this.iam, runtime, this.interruptions, this.organization));
    this.cloud.url = this.server.url;
  }

  async close() {
    await this.lambda.runtime.recycle();
    await Promise.all([this.server.close(), this.dynamodb.close(), ...this.onClose.map((close) => close())]);
    this.stacks.close();
  }

  get now() {
    return new Date(this.cloud.now);
  }

  get chaos() {
    return this.cloud.chaos;
  }

  get emails() {
    return this.sns.emails;
  }

  get logs() {
    return this.lambda.logs;
  }

  get deadLetters() {
    return this.sqs.deadLetters();
  }

  get outputs() {
    return this.stacks.outputs;
  }

  /** The objects in the deployment's record, by key. */
  get record() {
    return this.s3.buckets.get(this.outputs.RecordBucket)!;
  }

  /** The alarms in ALARM, by logical id without its hash. */
  get firing() {
    const alarms = this.cloud.all('CloudWatch::Alarm').filter((alarm) => this.alarms.stateOf(alarm) === 'ALARM');
    return alarms.map(({ id }) => id.slice(0, -8));
  }

  /** Takes these settings' routes, and stores the URL, key or signing secret of each that is new. */
  configure(settings: Settings, previous = this.config.routes) {
    this.config = withDefaults(settings);
    const identity = (route: Route) => JSON.stringify([route.name, route.type, locationsOf(route)]);
    for (const route of this.config.routes) {
      if (!previous.some((known) => identity(known) === identity(route))) this.storeWebhook(route.name);
    }
  }

  /** Writes the parameters or secrets that a route reads: its URL or key, then its signing secret. */
  storeWebhook(name = 'default', ...values: (string | undefined)[]) {
    const route = this.config.routes.find((candidate) => candidate.name === name)!;
    for (const [index, location] of locationsOf(route).entries()) {
      const value = values[index] ?? this.doubles[route.type]?.stored(name)[index] ?? '';
      if (location.store === 'secret') this.secrets.set(location.name, value);
      else this.account.region(this.cloud.region).putSecureString(location.name, value);
    }
  }

  /** The stand-ins, by the type of route. */
  get doubles(): Partial<Record<Route['type'], Double<Json>>> {
    return { slack: this.slack, teams: this.teams, webhook: this.webhooks, pagerduty: this.pagerduty };
  }

  private doubleAt({ url }: Request) {
    return Object.values(this.doubles).find(({ path }) => url.pathname.startsWith(path)) ?? this.slack;
  }

  /** No test may reach PagerDuty itself. */
  private onLoopback(settings: Settings): Settings {
    const endpoint = `${this.cloud.url}/v2/enqueue`;
    const routes = settings.routes?.map((route) => (route.type === 'pagerduty' ? { endpoint, ...route } : route));
    return routes ? { ...settings, routes } : settings;
  }

  /** Lets the functions ask the feeds, and points every later deploy at these. Call it before any function has run. */
  useFeeds(urls: Record<FlawFeed, string>) {
    this.feeds = urls;
    this.cloud.feedsOn = true;
  }

  async redeploy(given: Settings, editTemplate?: EditTemplate) {
    const settings = this.onLoopback(this.feeds ? { ...given, feeds: { ...this.feeds, ...given.feeds } } : given);
    this.configure(settings);
    const assembly = synthesise(settings, { account: this.cloud.account, region: this.cloud.region });
    for (const { template, name } of assembly.stacks) editTemplate?.(template, name);
    await this.stacks.apply(assembly, (resource) => this.fireIfNewSchedule(resource));
    this.events.takeDue();
    await this.settle();
  }

  /** A new schedule fires once it may invoke its function, whatever else the deploy has yet to create. */
  private async fireIfNewSchedule({ type, props }: Resource) {
    if (type !== 'AWS::Lambda::Permission') return;
    const schedules = this.fireAtCreation.flatMap((bundle) => {
      const fn = this.function(bundle);
      return fn ? this.events.schedulesOf(fn) : [];
    });
    const rule = schedules.find(({ arn }) => arn === props.SourceArn);
    if (!rule) return;
    this.events.runSchedule(rule);
    await this.runDue();
  }

  destroy() {
    return this.stacks.apply({ stacks: [], assets: {} });
  }

  /** Runs everything that is due, and whatever follows from it at once. Later retries need `advance`. */
  async settle() {
    await this.dynamodb.expire();
    let steps = 0;
    do {
      this.sqs.reportMetrics();
      this.alarms.evaluate();
      if (++steps > 10_000) throw new Error('The pipeline never comes to rest');
    } while (await this.runDue());
  }

  private async runDue() {
    let steps = 0;
    while ((await this.lambda.step()) || (await this.stepFunctions.step()))
      if (++steps > 10_000) throw new Error('The pipeline never comes to rest');
    return steps > 0;
  }

  /** Lets time pass, with its schedules, retries and alarms. */
  async advance(ms: number, { schedules = true } = {}) {
    const { cloud, events } = this;
    const end = cloud.now + ms;
    await this.settle();
    while (cloud.now < end) {
      const due = [events, this.lambda, this.stepFunctions].map((service) => service.nextDue());
      const next = Math.min(end, cloud.now + QUEUE_METRICS_EVERY, ...due);
      this.alarms.evaluate(Math.max(cloud.now, next));
      for (const rule of events.takeDue()) if (schedules) events.runSchedule(rule);
      await this.settle();
    }
  }

  /** Moves the clock by some milliseconds, or to a date. No function runs, and the schedules in between are skipped. */
  jump(to: number | Date | string) {
    this.alarms.skipTo(typeof to === 'number' ? this.cloud.now + to : new Date(to).getTime());
    this.events.takeDue();
  }

  function(bundle: Bundle) {
    return this.cloud.all('Lambda::Function').find(({ attributes }) => attributes.bundle === bundle)!;
  }

  private runSchedules(bundle: Bundle) {
    for (const rule of this.events.schedulesOf(this.function(bundle))) this.events.runSchedule(rule);
    return this.settle();
  }

  /** Fires the comparator's schedule now. */
  scan() {
    return this.runSchedules('comparator');
  }

  /** Fires ami-release's schedule now. */
  tick() {
    return this.runSchedules('ami-release');
  }

  /** AWS Health puts an event on a region's default bus. */
  healthEvent(region: string, detail: Json) {
    this.events.put(region, this.events.envelope(region, 'aws.health', 'AWS Health Event', detail));
    return this.settle();
  }

  /** The public topic's owner publishes. */
  publishAmiTopic(text: string) {
    this.sns.fanOut({ TopicArn: this.config.amiTopic.arn, Message: text });
    return this.settle();
  }

  /** Moves dead deliveries back to their queue. */
  redrive() {
    this.sqs.redrive();
    return this.settle();
  }

  /** One invocation, with no retry and nothing settled. Several may run at once. */
  invoke(bundle: Bundle, event: Json = {}) {
    return this.lambda.invoke(this.function(bundle), event);
  }

  /** Once, holds a function at one of its calls while `run` runs. `happened` says whether it came to that call. */
  interrupt(bundle: Bundle, moment: Moment, run: Interruption['run']) {
    const interruption = {
      bundle,
      moment,
      run,
      happened: false,
      cancel: () => this.interruptions.delete(interruption),
    };
    this.interruptions.add(interruption);
    return interruption;
  }

  /** Once, kills a function at one of its calls. */
  kill(bundle: Bundle, moment: Moment) {
    return this.interrupt(bundle, moment, (invocation) => this.lambda.runtime.kill(invocation));
  }

  /** For a hook: never answers, and lets simulated time run on to the caller's time-out. */
  hang(request: Request) {
    return this.lambda.runtime.hang(request);
  }

  /** The state table's items, in DynamoDB's JSON. */
  items() {
    return this.dynamodb.items(this.cloud.all('DynamoDB::Table')[0]);
  }
}
