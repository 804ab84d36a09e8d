import type { WatchedFlaw } from '../model/flaw';
import type { Policy } from '../model/scan';
import { watchedFlaws } from './cves';
import type {
  AmiTopicSettings,
  FeedSettings,
  Match,
  OverrideSettings,
  Settings,
  SnoozeSettings,
  WebhookSettings,
} from './settings';

export const DEFAULT_ROUTE = 'default';

export interface WebhookLocation {
  readonly store: 'parameter' | 'secret';
  readonly name: string;
}

interface Route {
  readonly name: string;
  readonly match: Match;
  readonly webhook: WebhookLocation;
}

/** Valid settings with their defaults filled in. Plain JSON, so that it can travel beside a bundle. */
export interface Config {
  /** Absent means the current region. */
  readonly regions?: readonly string[] | 'all';
  /** In order. The last is the default route, which matches everything. */
  readonly routes: readonly Route[];
  readonly accountName?: string;
  readonly alarmEmail?: string;
  readonly fixStyle: 'cli' | 'iac';
  readonly amiTopic: Required<AmiTopicSettings>;
  readonly announceReleases: boolean;
  /** Absent means every check. */
  readonly checks?: readonly string[];
  readonly scanEveryHours: number;
  readonly criticalAgeAlarm: boolean;
  readonly policy: Policy;
  readonly overrides: readonly OverrideSettings[];
  readonly snoozes: readonly SnoozeSettings[];
  /** Absent means the stack's own bucket. */
  readonly recordBucket?: string;
  /** Patterns for the clusters that opt in to the drain preflight. */
  readonly drainClusters: readonly string[];
  readonly cveWatch: readonly WatchedFlaw[];
  readonly feeds: Required<FeedSettings>;
}

function webhookLocation({ webhookParameter, webhookSecret }: WebhookSettings): WebhookLocation {
  return webhookSecret === undefined
    ? { store: 'parameter', name: webhookParameter ?? '/patchwatch/slack-webhook' }
    : { store: 'secret', name: webhookSecret };
}

/** Fills in the defaults. The settings must already be valid. */
export function withDefaults(settings: Settings = {}): Config {
  const { slack = {}, amiTopic = {}, policy = {}, feeds = {} } = settings;
  const routes = [...(slack.routes ?? []), { ...slack, name: DEFAULT_ROUTE, match: {} }];
  return {
    regions: settings.regions,
    routes: routes.map((route) => ({ name: route.name, match: route.match, webhook: webhookLocation(route) })),
    accountName: settings.accountName,
    alarmEmail: settings.alarmEmail,
    fixStyle: settings.fixStyle ?? 'cli',
    amiTopic: {
      subscribe: amiTopic.subscribe ?? 'try',
      arn: amiTopic.arn ?? 'arn:aws:sns:us-east-1:187976770252:amazon-eks-ami-updates',
    },
    announceReleases: settings.announceReleases ?? true,
    checks: settings.checks,
    scanEveryHours: settings.scanEveryHours ?? 6,
    criticalAgeAlarm: settings.criticalAgeAlarm ?? true,
    policy: {
      warnAfterDays: policy.warnAfterDays ?? 30,
      criticalAfterDays: policy.criticalAfterDays ?? 60,
      supportWarnDays: policy.supportWarnDays ?? 90,
    },
    overrides: settings.overrides ?? [],
    snoozes: settings.snoozes ?? [],
    recordBucket: settings.recordBucket,
    drainClusters: settings.drainPreflight?.clusters ?? [],
    cveWatch: watchedFlaws(settings.cveWatch),
    feeds: {
      offline: feeds.offline ?? false,
      endOfLife: feeds.endOfLife ?? 'https://endoflife.date/api/v1/products',
      k3sChannels: feeds.k3sChannels ?? 'https://update.k3s.io/v1-release/channels',
      amiChangelog: feeds.amiChangelog ?? 'https://raw.githubusercontent.com/awslabs/amazon-eks-ami/main/CHANGELOG.md',
      amiReleases: feeds.amiReleases ?? 'https://api.github.com/repos/awslabs/amazon-eks-ami/releases',
      amazonLinux: feeds.amazonLinux ?? 'https://cdn.amazonlinux.com',
      knownExploited:
        feeds.knownExploited ?? 'https://www.cisa.gov/sites/default/files/feeds/known_exploited_vulnerabilities.json',
      bottlerocketAdvisories: feeds.bottlerocketAdvisories ?? 'https://advisories.bottlerocket.aws/updateinfo.xml.gz',
      bottlerocketSource: feeds.bottlerocketSource ?? 'https://raw.githubusercontent.com/bottlerocket-os/bottlerocket',
    },
  };
}
