import type { WatchedFlaw } from '../model/flaw';
import type { Policy } from '../model/scan';
import { watchedFlaws } from './cves';
import { routesOf, type Route } from './routes';
import type {
  AmiTopicSettings,
  FeedSettings,
  OverrideSettings,
  Settings,
  SnoozeSettings,
  WaveSettings,
} from './settings';

export const DEFAULT_ACCOUNT_ROLE = 'PatchWatchRead';

/** A snooze of the file, or one that `patchwatch snooze add` stored, which has the other fields too. */
export interface Snooze extends SnoozeSettings {
  readonly id?: string;
  /** The ARN of whoever added it. */
  readonly by?: string;
  readonly addedAt?: string;
}

export type Wave = Required<WaveSettings>;

/** Valid settings with their defaults filled in. Plain JSON, so that it can travel beside a bundle. */
export interface Config {
  /** Absent means the current region. */
  readonly regions?: readonly string[] | 'all';
  /** Absent means the caller's own account alone. */
  readonly accounts?: readonly string[] | 'all';
  readonly excludeAccounts: readonly string[];
  /** The role's name, perhaps after its path. */
  readonly accountRole: string;
  readonly accountConcurrency: number;
  /** In order. The last takes the rest: it matches everything, and does not continue. */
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
  readonly snoozes: readonly Snooze[];
  /** Absent means the stack's own bucket. */
  readonly recordBucket?: string;
  /** Patterns for the clusters that opt in to the drain preflight. */
  readonly drainClusters: readonly string[];
  readonly cveWatch: readonly WatchedFlaw[];
  /** In order. Absent when none is configured. */
  readonly waves?: readonly Wave[];
  readonly feeds: Required<FeedSettings>;
}

/** Fills in the defaults. The settings must already be valid. */
export function withDefaults(settings: Settings = {}): Config {
  const { amiTopic = {}, policy = {}, feeds = {} } = settings;
  return {
    regions: settings.regions,
    accounts: settings.accounts,
    excludeAccounts: settings.excludeAccounts ?? [],
    accountRole: settings.accountRole ?? DEFAULT_ACCOUNT_ROLE,
    accountConcurrency: settings.accountConcurrency ?? 5,
    routes: routesOf(settings),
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
    waves: settings.rollout?.waves?.map(({ name, match = {}, soakDays = 0 }) => ({ name, match, soakDays })),
    feeds: {
      offline: feeds.offline ?? false,
      endOfLife: feeds.endOfLife ?? 'https://endoflife.date/api/v1/products',
      k3sChannels: feeds.k3sChannels ?? 'https://update.k3s.io/v1-release/channels',
      rke2Channels: feeds.rke2Channels ?? 'https://update.rke2.io/v1-release/channels',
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
