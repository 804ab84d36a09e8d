/** The shape of the settings. Each error message is the fix, and follows a sentence that names the key and value. */
import * as z from 'zod';
import { unique } from '../model/collections';
import { cveIdFix } from './cves';
import * as names from './names';
import type { Settings } from './settings';
import { chooseFrom } from './suggest';

type Section<Shape extends z.ZodRawShape> = z.ZodObject<Shape, z.core.$strict>;

function section<Shape extends z.ZodRawShape>(shape: Shape): Section<Shape> {
  return z.strictObject(shape, `Write it as \`key: value\` lines, with keys from ${Object.keys(shape).join(', ')}.`);
}

function list<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item, 'Write it as a list.');
}

function text(fix: string, pattern = /\S/): z.ZodString {
  return z.string(fix).regex(pattern, fix);
}

function named(example: string, fixFor: (name: string) => string | undefined): z.ZodString {
  return z.string(`Use text, such as ${example}.`).superRefine((name, context) => {
    const message = fixFor(name);
    if (message !== undefined) context.addIssue({ code: 'custom', message });
  });
}

function pattern(item: z.ZodString): z.ZodUnion<[z.ZodString, z.ZodArray<z.ZodString>]> {
  const fix = "Give text or a list of texts; '*' matches any.";
  return z.union([item, z.array(item).min(1, fix)], fix);
}

function choice<const Words extends readonly string[]>(words: Words): z.ZodEnum<z.util.ToEnum<Words[number]>> {
  return z.enum(words, { error: ({ input }) => chooseFrom(input, words) });
}

function whole(unit: string, min: number, max: number): z.ZodNumber {
  const fix = `Use a whole number of ${unit}, from ${min} to ${max}.`;
  return z.number(fix).int(fix).min(min, fix).max(max, fix);
}

const flag = z.boolean('Use true or false.');
/** Which names exist is for rules.ts to say. */
const checkName = z.string('Use text, such as ami-behind.');
const days = whole('days', 0, 36500).optional();

export const matchShape = section({
  account: pattern(named("'111122223333'", names.accountPatternFix)).optional().describe('The account id.'),
  region: pattern(named('eu-*', names.regionPatternFix)).optional().describe('The region.'),
  cluster: pattern(named('prod-*', names.clusterPatternFix)).optional().describe("The cluster's name."),
  resource: pattern(named('nodegroup/web', names.resourcePatternFix))
    .optional()
    .describe('Such as nodegroup/web, addon/* or cluster.'),
  check: pattern(checkName).optional().describe("A check's id, or aws-health for AWS Health notices."),
  severity: pattern(named('critical', names.severityPatternFix)).optional().describe('info, warning or critical.'),
  tags: z
    .record(
      z.string(),
      pattern(named('payments', names.tagPatternFix)),
      'Write tags as a mapping, such as { team: payments }.',
    )
    .optional()
    .describe("The resource's tags, laid over its cluster's."),
}).describe('Every key given must match. A value may be a list, and may use * and ? as wildcards.');

const parameterName = text(
  'Use the name of an SSM parameter, such as /patchwatch/slack-webhook. A name with slashes starts with one.',
  /^([\w.-]+|(\/[\w.-]+)+)$/,
).optional();
const secretName = text(
  'Use the name or ARN of a secret in Secrets Manager.',
  /^(arn:[\w-]+:secretsmanager:[\w-]+:\d{12}:secret:)?[\w/+=.@!-]+$/,
).optional();
const address = text(
  'Use one e-mail address, such as ops@example.com.',
  /^[^\s@,;:<>]+@[^\s@,;<>]+\.[^\s@,;<>.]+$/,
).optional();

const webhook = {
  webhookParameter: parameterName.describe(
    'The name of the SSM SecureString that holds the webhook URL. Never the URL itself.',
  ),
  webhookSecret: secretName.describe('The name or ARN of the Secrets Manager secret that holds the webhook URL.'),
};

const routeName = text('Use up to 64 letters, digits, dots, dashes and underscores.', /^[\w.-]{1,64}$/).describe(
  'Names the route in messages and in the route message attribute.',
);

const route = section({ name: routeName, match: matchShape, ...webhook });

const destinationRoute = section({
  name: routeName,
  type: choice(['slack', 'teams', 'pagerduty', 'webhook', 'email']).describe('The kind of destination.'),
  match: matchShape.optional(),
  continue: flag.optional().describe('Offer what this route takes to the later routes too. Default: false.'),
  parameter: parameterName.describe(
    "The name of the SSM SecureString that holds the URL, or PagerDuty's integration key.",
  ),
  secret: secretName.describe('The name or ARN of a Secrets Manager secret, to use instead of parameter.'),
  signingParameter: parameterName.describe("The name of the SSM SecureString that holds a webhook's signing secret."),
  signingSecret: secretName.describe(
    'The name or ARN of a Secrets Manager secret, to use instead of signingParameter.',
  ),
  address: address.describe('Who receives the e-mail.'),
  endpoint: named('https://events.eu.pagerduty.com/v2/enqueue', names.endpointFix)
    .optional()
    .describe("The URL of PagerDuty's Events API. Default: https://events.pagerduty.com/v2/enqueue."),
});

const thresholds = {
  warnAfterDays: days.describe('Days behind from which a finding is a warning.'),
  criticalAfterDays: days.describe('Days behind from which a finding is critical.'),
  supportWarnDays: days.describe("Days before the end of a version's standard support from which to warn."),
};

const reason = text('Say why, for whoever reads the report.');

const snooze = section({
  match: matchShape,
  until: z.iso
    .date('Give the day on which the snooze ends, as YYYY-MM-DD.')
    .describe('The day on which the items return, as YYYY-MM-DD in UTC.'),
  reason: reason.describe('Why. Shown beside the snoozed items.'),
});

const wave = section({
  name: text(
    'Use up to 64 letters, digits, dots, dashes and underscores, and start with no dash or dot.',
    /^\w[\w.-]{0,63}$/,
  ).describe('What patchwatch apply --wave takes.'),
  match: matchShape.optional(),
  soakDays: whole('days', 0, 365)
    .optional()
    .describe('Days for which this wave must be healthy on a release before the next wave gets it. Default: 0.'),
});

const cveId = named('CVE-2026-31431', cveIdFix);
const RELEASE_FIX = 'Use a release, such as v20260505 or 1.57.0, or a list with one for each kind of image.';
/** Which releases make sense is for rules.ts to say. */
const release = z.union([z.string(), z.number()], RELEASE_FIX);

const watchedFlaw = z.union(
  [
    cveId,
    section({
      id: cveId.describe('Such as CVE-2026-31431.'),
      fixedIn: z
        .union([...release.options, z.array(release)], RELEASE_FIX)
        .optional()
        .describe('The first release that fixes it, such as v20260505 or 1.57.0, or a list with one of each.'),
    }),
  ],
  'Use a CVE id, or a mapping such as { id: CVE-2026-31431, fixedIn: v20260505 }.',
);

const feed = text('Use an http or https URL.', /^https?:\/\/[^\s/]\S*$/).optional();

const ACCOUNTS_FIX = "Use a list of account ids, such as ['111122223333'], or all.";
const accountId = named("'111122223333'", names.accountFix);

const REGIONS_FIX = 'Use a list such as [eu-west-1, us-east-1], or all.';

export const settingsShape = section({
  regions: z
    .union(
      [z.literal('all'), z.array(named('eu-west-1', names.regionFix)).min(1, REGIONS_FIX).overwrite(unique)],
      REGIONS_FIX,
    )
    .optional()
    .describe('The regions to watch, or all for every enabled one. Default: the current region.'),
  accounts: z
    .union([z.literal('all'), z.array(accountId).min(1, ACCOUNTS_FIX).overwrite(unique)], ACCOUNTS_FIX)
    .optional()
    .describe('The ids of the accounts to watch, or all for the whole AWS Organization. Default: the current account.'),
  excludeAccounts: list(accountId).overwrite(unique).optional().describe('The ids of accounts to leave out.'),
  accountRole: named('PatchWatchRead', names.roleFix)
    .optional()
    .describe('The name of the read-only role to assume in each other account. Default: PatchWatchRead.'),
  accountConcurrency: whole('accounts', 1, 40)
    .optional()
    .describe('How many accounts a deployment scans at a time. Default: 5.'),
  routes: list(destinationRoute)
    .optional()
    .describe('Where alerts go. The first route that matches wins, unless it has continue. Default: all go to Slack.'),
  slack: section({
    ...webhook,
    routes: list(route).optional().describe('The first route that matches wins; the default webhook takes the rest.'),
  })
    .optional()
    .describe('Where messages go. Default: the webhook in the SSM parameter /patchwatch/slack-webhook.'),
  accountName: text('Use a short name, such as acme-prod.').optional().describe('Shown beside the account id.'),
  alarmEmail: address.describe('Receives the alarms. Nothing else survives a dead webhook.'),
  fixStyle: choice(['cli', 'iac'])
    .optional()
    .describe('cli (default) gives a command; iac gives the value to pin, where a command would drift from Terraform.'),
  amiTopic: section({
    subscribe: choice(['try', 'require', 'off'])
      .optional()
      .describe('try (default) deploys whether or not the topic accepts us; require fails the deploy on a refusal.'),
    arn: text('Use the ARN of an SNS topic.', /^arn:[\w-]+:sns:[\w-]+:\d{12}:[\w-]+$/)
      .optional()
      .describe('Default: the public amazon-eks-ami-updates topic in us-east-1.'),
  })
    .optional()
    .describe('The SNS topic that announces AMI releases.'),
  announceReleases: flag.optional().describe('Post once for each new AMI release. Default: true.'),
  checks: list(checkName)
    .min(1, 'Name at least one check, or leave the key out to run them all.')
    .overwrite(unique)
    .optional()
    .describe('The checks to run. Default: all of them.'),
  scanEveryHours: whole('hours', 1, 24).optional().describe('Hours between scans. Default: 6.'),
  criticalAgeAlarm: flag.optional().describe('E-mail an alarm while nodes are past the critical age. Default: true.'),
  policy: section(thresholds)
    .optional()
    .describe('Default: a warning from 30 days behind, critical from 60, and 90 days of notice before support ends.'),
  overrides: list(
    section({
      match: matchShape,
      ...thresholds,
      reason: reason.optional().describe('Why. Listed among the exceptions by patchwatch history.'),
    }),
  )
    .optional()
    .describe('Other thresholds for some resources. Later ones win.'),
  snoozes: list(snooze)
    .optional()
    .describe('Items that stay in reports, flagged, and count for no alert, alarm or exit code.'),
  recordBucket: text(
    "Use the bucket's name alone, in lower case, with no s3:// or ARN before it.",
    /^[a-z\d][a-z\d.-]{1,61}[a-z\d]$/,
  )
    .optional()
    .describe('The bucket of saved scans that an earlier deployment left in this account. Default: a new bucket.'),
  drainPreflight: section({
    clusters: list(named('prod-*', names.clusterPatternFix))
      .min(1, 'Name at least one cluster, or leave drainPreflight out.')
      .describe('The clusters to sign in to, with * and ? as wildcards. Each needs an access entry.'),
  })
    .optional()
    .describe('Name the workload that will stop a drain, in the alert. Default: no access to any cluster.'),
  cveWatch: list(watchedFlaw)
    .optional()
    .describe('CVEs that are critical once a release fixes them. Default: only exploited and Critical ones are.'),
  rollout: section({
    waves: list(wave)
      .min(1, 'Name at least one wave, or leave rollout out.')
      .optional()
      .describe('In the order in which they are patched. A pool is in the first that matches.'),
  })
    .optional()
    .describe('The order in which pools get a release. Default: all take the recommended release.'),
  feeds: section({
    offline: flag.optional().describe('Ask no feed, in the deployment or in the CLI. Default: false.'),
    endOfLife: feed.describe("The URL under which each product's name is appended."),
    k3sChannels: feed.describe('The k3s channel server.'),
    rke2Channels: feed.describe('The RKE2 channel server.'),
    amiChangelog: feed.describe("The EKS AMI's CHANGELOG.md."),
    amiReleases: feed.describe("The EKS AMI's releases in GitHub's API, to which /tags/vYYYYMMDD is appended."),
    amazonLinux: feed.describe("The URL under which /al2023 has Amazon Linux's package repositories."),
    knownExploited: feed.describe("CISA's catalog of known exploited vulnerabilities, as JSON."),
    bottlerocketAdvisories: feed.describe("Bottlerocket's updateinfo.xml.gz."),
    bottlerocketSource: feed.describe("Bottlerocket's raw source, to which a tag and a file's path are appended."),
  })
    .optional()
    .describe('Where to read about releases, support dates and security flaws. Default: the public feeds.'),
});

/** The shape of a section, also where a plain value may stand in its place. */
export function sectionOf(shape: z.core.$ZodType | undefined): z.ZodObject | undefined {
  return (shape instanceof z.ZodUnion ? shape.options : [shape]).find((option) => option instanceof z.ZodObject);
}

/** The shape of a key's or an item's value. Nothing for an unknown key. */
export function childShape(shape: z.core.$ZodType | undefined, key: PropertyKey): z.core.$ZodType | undefined {
  if (shape instanceof z.ZodArray) return shape.element;
  if (shape instanceof z.ZodRecord) return shape.valueType;
  const keys: z.ZodRawShape = sectionOf(shape)?.shape ?? {};
  const child = Object.hasOwn(keys, key) ? keys[String(key)] : undefined;
  return child instanceof z.ZodOptional ? child.unwrap() : child;
}

type Plain<T> = T extends readonly (infer Item)[]
  ? Plain<Item>[]
  : T extends object
    ? { -readonly [Key in keyof T]-?: [Plain<T[Key]>] }
    : T;
type Holds<Claim extends true> = Claim;
type Within<A, B> = [Plain<A>] extends [Plain<B>] ? true : false;
type Parsed = z.output<typeof settingsShape>;

/** Fails to compile when a key, at any depth, is in only one of the two, or differs in type or in being optional. */
export type ShapeAgreesWithSettings = [Holds<Within<Parsed, Settings>>, Holds<Within<Settings, Parsed>>];
