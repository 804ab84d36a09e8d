/** A value, or a list of which any may match. `*` stands for any text and `?` for one character. */
export type Pattern = string | readonly string[];

/** Selects findings. Every key that is given must match. */
export interface Match {
  /** The account id. @default - any account */
  readonly account?: Pattern;
  /** @default - any region */
  readonly region?: Pattern;
  /** The cluster's name. @default - any cluster */
  readonly cluster?: Pattern;
  /** Such as `nodegroup/web`, `addon/*` or `cluster`. @default - any resource */
  readonly resource?: Pattern;
  /** A check's id, or `aws-health` for AWS Health notices. @default - any check */
  readonly check?: Pattern;
  /** `info`, `warning` or `critical`, exactly. An override cannot use it. @default - any severity */
  readonly severity?: Pattern;
  /** The resource's tags, laid over its cluster's. @default - any tags */
  readonly tags?: Readonly<Record<string, Pattern>>;
}

/** Where a Slack incoming-webhook URL is stored. Give one of the two, never the URL itself. */
export interface WebhookSettings {
  /** The name of an SSM SecureString. @default - `/patchwatch/slack-webhook`, for the default route only */
  readonly webhookParameter?: string;
  /** The name or ARN of a secret in Secrets Manager. @default - the parameter is used */
  readonly webhookSecret?: string;
}

export interface RouteSettings extends WebhookSettings {
  /** Names the route in messages and in the `route` message attribute. */
  readonly name: string;
  readonly match: Match;
}

/** A route to any kind of destination. No key holds a URL or a key itself: each names where that is stored. */
export interface DestinationRouteSettings {
  /** Names the route in messages and in the `route` message attribute. */
  readonly name: string;
  readonly type: 'slack' | 'teams' | 'pagerduty' | 'webhook' | 'email';
  /** @default - the route takes the rest, in place of the default Slack webhook */
  readonly match?: Match;
  /** Offer what this route takes to the later routes too. @default false */
  readonly continue?: boolean;
  /** The SSM SecureString that holds the URL, or PagerDuty's integration key. @default - `secret` is used */
  readonly parameter?: string;
  /** The name or ARN of a secret in Secrets Manager that holds the same. @default - `parameter` is used */
  readonly secret?: string;
  /** For a webhook: the SSM SecureString that holds its signing secret. @default - `signingSecret` is used */
  readonly signingParameter?: string;
  /** The same in Secrets Manager. @default - `signingParameter` is used */
  readonly signingSecret?: string;
  /** For e-mail: who receives it. @default - none */
  readonly address?: string;
  /** For PagerDuty: the URL of its Events API. @default 'https://events.pagerduty.com/v2/enqueue' */
  readonly endpoint?: string;
}

export interface SlackSettings extends WebhookSettings {
  /** The first route that matches wins. @default - everything goes to the default webhook */
  readonly routes?: readonly RouteSettings[];
}

export interface PolicySettings {
  /** Days behind from which a finding is a warning. @default 30 */
  readonly warnAfterDays?: number;
  /** Days behind from which a finding is critical. @default 60 */
  readonly criticalAfterDays?: number;
  /** Days before the end of a version's standard support from which to warn. @default 90 */
  readonly supportWarnDays?: number;
}

export interface OverrideSettings extends PolicySettings {
  readonly match: Match;
  /** Why, for the auditor: `patchwatch history` lists it among the exceptions. @default - none */
  readonly reason?: string;
}

export interface SnoozeSettings {
  readonly match: Match;
  /** The day on which the items return, as YYYY-MM-DD in UTC. */
  readonly until: string;
  readonly reason: string;
}

export interface AmiTopicSettings {
  /** `try` deploys whether or not the topic accepts us, and `require` fails the deploy on a refusal. @default 'try' */
  readonly subscribe?: 'try' | 'require' | 'off';
  /** @default - the public amazon-eks-ami-updates topic in us-east-1 */
  readonly arn?: string;
}

export interface DrainPreflightSettings {
  /** Names of the clusters to sign in to, with `*` and `?` as wildcards. Each needs the access entry of docs/drain-alerts.md. */
  readonly clusters: readonly string[];
}

export interface CveWatchSettings {
  /** Such as `CVE-2026-31431`. */
  readonly id: string;
  /**
   * The first release that fixes it, for the hours before the feeds know: such as `v20260505` for Amazon Linux, `1.57.0`
   * for Bottlerocket, or a list with one of each.
   *
   * @default - the feeds say which release fixes it
   */
  readonly fixedIn?: string | number | readonly (string | number)[];
}

/** The public feeds that tell what is supported, what is newest, and which release fixes which flaw. */
export interface FeedSettings {
  /** Ask no feed, in the deployment or in the CLI. @default false */
  readonly offline?: boolean;
  /** The URL under which each product's name is appended. @default 'https://endoflife.date/api/v1/products' */
  readonly endOfLife?: string;
  /** @default 'https://update.k3s.io/v1-release/channels' */
  readonly k3sChannels?: string;
  /** @default 'https://update.rke2.io/v1-release/channels' */
  readonly rke2Channels?: string;
  /** @default 'https://raw.githubusercontent.com/awslabs/amazon-eks-ami/main/CHANGELOG.md' */
  readonly amiChangelog?: string;
  /** `/tags/vYYYYMMDD` is appended. @default 'https://api.github.com/repos/awslabs/amazon-eks-ami/releases' */
  readonly amiReleases?: string;
  /** The URL under which `/al2023` has the package repositories. @default 'https://cdn.amazonlinux.com' */
  readonly amazonLinux?: string;
  /** @default 'https://www.cisa.gov/sites/default/files/feeds/known_exploited_vulnerabilities.json' */
  readonly knownExploited?: string;
  /** @default 'https://advisories.bottlerocket.aws/updateinfo.xml.gz' */
  readonly bottlerocketAdvisories?: string;
  /** A tag and a file's path are appended. @default 'https://raw.githubusercontent.com/bottlerocket-os/bottlerocket' */
  readonly bottlerocketSource?: string;
}

/** Node pools that are patched together. */
export interface WaveSettings {
  /** What `patchwatch apply --wave` takes. */
  readonly name: string;
  /** It cannot use `check` or `severity`, which a pool does not have. @default - the wave takes the rest */
  readonly match?: Match;
  /** Days for which this wave must be healthy on a release before the next wave gets it. @default 0 */
  readonly soakDays?: number;
}

export interface RolloutSettings {
  /** In the order in which they are patched. A pool is in the first that matches. @default - one wave of every pool */
  readonly waves?: readonly WaveSettings[];
}

/** The keys of patchwatch.yaml, which are also the construct's props. */
export interface Settings {
  /** The regions to watch, or `all` for every enabled one. @default - the current region */
  readonly regions?: readonly string[] | 'all';
  /** The ids of the accounts to watch, or `all` for the whole AWS Organization. @default - the current account */
  readonly accounts?: readonly string[] | 'all';
  /** The ids of accounts to leave out. @default - none */
  readonly excludeAccounts?: readonly string[];
  /** The name of the read-only role to assume in each other account. @default 'PatchWatchRead' */
  readonly accountRole?: string;
  /** How many accounts a deployment scans at a time, from 1 to 40. @default 5 */
  readonly accountConcurrency?: number;
  /** Where alerts go. The first route that matches wins, unless it has `continue`. @default - all go to Slack */
  readonly routes?: readonly DestinationRouteSettings[];
  /** @default - one webhook, read from the SSM parameter `/patchwatch/slack-webhook` */
  readonly slack?: SlackSettings;
  /** Shown beside the account id. @default - the id alone */
  readonly accountName?: string;
  /** Receives the alarms. Nothing else survives a dead webhook. @default - alarms reach Slack only, and synth warns */
  readonly alarmEmail?: string;
  /** `iac` gives the value to pin, where a command would drift from Terraform. @default 'cli' */
  readonly fixStyle?: 'cli' | 'iac';
  /** @default - subscribes to the public topic if it can */
  readonly amiTopic?: AmiTopicSettings;
  /** Post once for each new AMI release. @default true */
  readonly announceReleases?: boolean;
  /** The checks to run. @default - all of them */
  readonly checks?: readonly string[];
  /** Hours between scans, from 1 to 24. @default 6 */
  readonly scanEveryHours?: number;
  /** E-mail an alarm while nodes are past the critical age. @default true */
  readonly criticalAgeAlarm?: boolean;
  /** @default - warning from 30 days behind, critical from 60 */
  readonly policy?: PolicySettings;
  /** Other thresholds for some resources. Later ones win. @default - the policy applies everywhere */
  readonly overrides?: readonly OverrideSettings[];
  /** Items that stay in reports, flagged, and count for no alert, alarm or exit code. @default - none */
  readonly snoozes?: readonly SnoozeSettings[];
  /** The name of the bucket of saved scans that an earlier deployment left in this account. @default - a new bucket */
  readonly recordBucket?: string;
  /** Name the workload that will stop a drain, in the alert. @default - the stack has no access to any cluster */
  readonly drainPreflight?: DrainPreflightSettings;
  /** CVEs that are critical once a release fixes them, however they are rated. @default - only exploited and Critical ones are */
  readonly cveWatch?: readonly (string | CveWatchSettings)[];
  /** The order in which pools get a release. @default - every pool is told to take the recommended release */
  readonly rollout?: RolloutSettings;
  /** @default - the public feeds */
  readonly feeds?: FeedSettings;
}
