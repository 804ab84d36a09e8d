import { UserError } from '../model/errors';
import { plural, truncate } from '../text/prose';

export type Path = readonly PropertyKey[];

export interface Problem {
  readonly path: Path;
  /** Whole sentences: the key, its value and the fix. */
  readonly text: string;
  readonly line?: number;
}

/** A Slack or Teams webhook with its secret part. A placeholder such as `hooks.slack.com/services/...` is not one. */
export const WEBHOOK_URL = /hooks\.slack(-gov)?\.com\\?\/\w+\\?\/\w|\/triggers\/manual\/\S*sig=[\w-]{8}/i;

/** Goes with any command that takes a webhook's URL as a value. */
export const NEEDS_CLI_V2 = 'Use version 2 of the AWS CLI: version 1 fetches the URL instead, and may print it.';

export const WEBHOOK_FIX =
  'The URL is a secret: store it with `aws ssm put-parameter --type SecureString --name /patchwatch/NAME ' +
  `--value URL\`, and give that name as webhookParameter, or as a route's parameter. ${NEEDS_CLI_V2} If it was committed, revoke it.`;

/** Any URL may be a webhook, Slack's or not, so none is ever repeated. Nor is a signing secret. */
export function hideUrls(text: string): string {
  return text
    .replace(/\bwhsec_[\w+/=]{8,}/g, '(a secret)')
    .replace(/(https?:\\?\/|hooks\.slack|\bT[A-Z\d]{6,}\/B[A-Z\d]{6,}\/)[^\s"]*/gi, '(a URL)');
}

/** `snoozes[0].match.cluster` */
export function nameOf(path: Path): string {
  const name = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  return name.replace(/^\./, '') || 'The configuration';
}

/** A symbol stands in for a value that is not plain data, and says what that was. */
export function describe(value: unknown): string {
  if (value === undefined) return 'missing';
  if (value === null || value === '') return 'empty';
  if (typeof value === 'string') return JSON.stringify(truncate(hideUrls(value), 80));
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (Array.isArray(value)) return value.length > 0 ? 'a list' : 'an empty list';
  if (typeof value === 'symbol') return value.description ?? 'a symbol';
  if (typeof value !== 'object') return `a ${typeof value}`;
  if (value instanceof Date) return 'a Date';
  const { name = 'Object' } = (Object.getPrototypeOf(value) as object | null)?.constructor ?? {};
  // The CDK's build numbers its classes, as in Key2.
  return name === 'Object' ? 'a mapping' : `an instance of ${name.replace(/\d+$/, '')}`;
}

export function badValue(path: Path, value: unknown, fix: string): Problem {
  return { path, text: `${nameOf(path)} is ${describe(value)}. ${fix}` };
}

/** One error for all the problems, in the order of their lines. */
export function configError(problems: readonly Problem[], file?: string): UserError {
  const lines = [...problems]
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0))
    .map(({ line, text }) => (file === undefined ? text : `${file}:${line ?? 1}: ${text}`));
  const heading = `${plural(lines.length, 'problem')} in ${file ?? 'the patchwatch settings'}:`;
  return new UserError(hideUrls(lines.length === 1 ? lines.join('') : [heading, ...lines].join('\n  ')));
}
