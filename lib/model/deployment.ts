/** What the stack and its functions must agree on. */
import type { RouteSummary } from './route-summary';

/** The resolved configuration, in a file of this name beside each bundle. */
export const CONFIG_FILE = 'patchwatch.json';

/** Environment variables, for the values that are known only at deploy time. */
export const ENV = {
  table: 'PATCHWATCH_TABLE',
  alertsTopic: 'PATCHWATCH_ALERTS_TOPIC',
  queueUrl: 'PATCHWATCH_QUEUE_URL',
  deadLetterUrl: 'PATCHWATCH_DEAD_LETTER_URL',
  /** The bucket and key of the runbook's page, with a slash between them. */
  runbook: 'PATCHWATCH_RUNBOOK',
  recordBucket: 'PATCHWATCH_RECORD_BUCKET',
  /** The stack's account, which must own that bucket. */
  account: 'PATCHWATCH_ACCOUNT',
  /** Set only where some cluster opts in. */
  drainPreflight: 'PATCHWATCH_DRAIN_PREFLIGHT',
  /** Set only with `accounts`. */
  stateMachine: 'PATCHWATCH_STATE_MACHINE',
  /** The value of the metrics' only dimension. */
  deployment: 'PATCHWATCH_DEPLOYMENT',
  /** An `AmiTopicStatus`. */
  amiTopic: 'PATCHWATCH_AMI_TOPIC',
} as const;

/** Where the record's bucket holds the copies of the feeds. */
export const FEEDS_PREFIX = 'feeds/';

/** Where it holds what the steps of a scan of several accounts hand to each other. */
export const RUNS_PREFIX = 'runs/';

/** Each can add 21 events to a run's history, which Step Functions ends at 25,000. */
export const MOST_ACCOUNTS = 1100;

/** The error with which a run refuses more. No retry can mend it. */
export const TOO_MANY_ACCOUNTS = 'TooManyAccounts';

export function tooManyAccounts(count: number): string {
  return (
    `There are ${count} accounts to watch, and one deployment scans at most ${MOST_ACCOUNTS}. ` +
    'Leave some out with excludeAccounts, or share them between deployments that each list their own.'
  );
}

/** How the state machine saw an account's invocation end. */
export type AccountOutcome = 'ended' | 'throttled' | 'timed-out' | 'crashed';

/** What the state machine asks of the comparator. `outcomes` are in the order of the listed accounts. */
export type RunStep =
  | { readonly step: 'list'; readonly cause: unknown }
  | { readonly step: 'decide'; readonly run: string; readonly outcomes: readonly AccountOutcome[] };

/** What it asks of the account-scanner. */
export interface AccountTask {
  readonly run: string;
  readonly account: string;
}

/** The IAM path of the one role that assumes the members' roles. Every member's trust policy names it, so it is fixed. */
export const SCANNER_ROLE_PATH = '/patchwatch/account-scanner/';

/**
 * For an `ArnLike` condition on `aws:PrincipalArn`. Unlike a role's name or id, it is known before the hub is deployed,
 * and still holds when the role is recreated.
 */
export function scannerRolePattern(partition: string, hubAccount: string): string {
  return `arn:${partition}:iam::${hubAccount}:role${SCANNER_ROLE_PATH}*`;
}

export type AmiTopicStatus = 'subscribed' | 'unavailable' | 'off';

/** The table's only key, and the attribute that holds an item's expiry in epoch seconds. */
export const TABLE_KEY = 'pk';
export const TABLE_EXPIRY = 'expiresAt';

/** Tries before the queue gives a message up: about four days at the notifier's longest back-off. */
export const MAX_DELIVERY_ATTEMPTS = 400;
export const NOTIFIER_TIMEOUT_SECONDS = 60;
/** The longest that an alert waits for the drain preflight, over all clusters. */
export const PREFLIGHT_SECONDS = 15;

export const HEALTH_EVENT_CODES = [
  'AWS_EKS_PLANNED_LIFECYCLE_EVENT',
  'AWS_EKS_SECURITY_NOTIFICATION',
  'AWS_EKS_OPERATIONAL_NOTIFICATION',
] as const;

export const METRIC_NAMESPACE = 'PatchWatch';
export const METRIC_DIMENSION = 'service';

/** Emitted by each scan: how many of its two objects did not reach the record. */
export const UNSAVED_METRIC = 'UnsavedObjects';

/** Emitted by a scan that succeeds after more than `SLOW_SCAN_MINUTES`, so that ComparatorFailing hears of it. */
export const SLOW_SCAN_METRIC = 'SlowScans';
export const SLOW_SCAN_MINUTES = 2;

/** Ends each alarm's description, before the name of its entry. That tells them from other alarms in the stack. */
export const RUNBOOK_LINK = 'Runbook: docs/runbook.md#';

/** The reason that `doctor --send-test` gives for the alarm that it trips. */
export const TEST_ALARM_REASON = 'This is a test, sent by patchwatch doctor --send-test. Nothing is wrong.';

/** Gauges that the 15-minute tick emits from the table. Snoozed items count in none of them. */
export interface Gauges {
  /** Since the last completed scan, or since the first tick while there is none. */
  readonly SecondsSinceScan: number;
  /** Scans in a row that left the same thing unchecked. */
  readonly UncheckedScans: number;
  /** Node pools with a critical AMI finding. */
  readonly CriticalPools: number;
  /** Node pools with an AMI finding at `warning` or worse. */
  readonly OverduePools: number;
  readonly MaxDaysBehind: number;
}

/**
 * The descriptions of the stack's outputs. Inside a user's own stack an output's key has a prefix and a hash, so the
 * description is what identifies it.
 */
export const OUTPUTS = {
  /** A `DeploymentSummary`, as JSON. A stack with this output holds a PatchWatch. */
  Summary: 'PatchWatch: regions and routes',
  /** An `AmiTopicStatus`. */
  AmiTopic: 'PatchWatch: subscription to the public AMI topic',
  AlertsTopicArn: 'PatchWatch: alerts topic',
  AlarmsTopicArn: 'PatchWatch: alarms topic',
  TableName: 'PatchWatch: state table',
  DeliveriesQueueArn: 'PatchWatch: deliveries queue',
  DeadLettersQueueArn: 'PatchWatch: dead-letter queue of deliveries',
  DeadLettersQueueUrl: 'PatchWatch: URL of the dead-letter queue of deliveries',
  FailedEventsQueueUrl: 'PatchWatch: URL of the failed-events queue',
  ComparatorFunction: 'PatchWatch: comparator function',
  HealthFunction: 'PatchWatch: health function',
  HealthRuleName: 'PatchWatch: AWS Health rule',
  ScanRuleName: 'PatchWatch: schedule of the scan',
  TickRuleName: 'PatchWatch: schedule of the tick',
  AmiReleaseFunction: 'PatchWatch: ami-release function',
  TestAlarmName: 'PatchWatch: alarm for tests',
  RecordBucket: 'PatchWatch: bucket of saved scans',
  DashboardName: 'PatchWatch: dashboard',
} as const;

/** What can be learnt about a deployment with no configuration file. */
export interface DeploymentSummary {
  readonly schemaVersion: 1;
  /** The value of the metrics' dimension. */
  readonly deployment: string;
  /** Absent means the stack's region. */
  readonly regions?: readonly string[] | 'all';
  /** Slack's routes alone, since a reader of this list takes each for an incoming webhook. */
  readonly routes: readonly { readonly name: string; readonly store: 'parameter' | 'secret'; readonly id: string }[];
  /** Every route, in order. Present when one of them is not Slack's, or continues. */
  readonly destinations?: readonly RouteSummary[];
  readonly scanEveryHours: number;
  /** The regions whose AWS Health events must be heard, besides the stack's own. */
  readonly healthRegions: readonly string[];
  readonly amiTopicArn: string;
  readonly accountName?: string;
  readonly alarmEmail?: string;
  /** These four are present exactly when the deployment has `accounts`. */
  readonly accounts?: readonly string[] | 'all';
  readonly excludeAccounts?: readonly string[];
  readonly accountRole?: string;
  /** Runs each scan. Invoking the comparator starts it, so the command for a scan by hand is the same. */
  readonly stateMachineArn?: string;
}

/** The custom resources that the setup function serves. */
export const SUBSCRIPTION_RESOURCE = 'Custom::AmiTopicSubscription';
export const FIRST_SCAN_RESOURCE = 'Custom::FirstScan';

/** The `source` of the event with which a deploy starts its scan. */
export const DEPLOY_SCAN_SOURCE = 'patchwatch.deploy';
