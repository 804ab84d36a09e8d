/** Judges the names that users type. Each function returns the fix for a bad name, and nothing for a good one. */
import type { ResourceKind } from '../model/finding';
import { SEVERITIES } from '../model/severity';
import { HEALTH_CHECK, matchesPattern } from './match';
import { chooseFrom, nearest } from './suggest';

/** The ids that the settings may name. The caller passes them in, since the checks themselves read the settings. */
export interface CheckIds {
  readonly scan: readonly string[];
  readonly pins: readonly string[];
}

const KINDS: readonly ResourceKind[] = ['nodegroup', 'addon', 'karpenter', 'self-managed', 'auto-mode', 'fargate'];

/** For suggestions only: a region that AWS opens tomorrow must pass without a new release. */
const AREAS = `af-south ap-east ap-northeast ap-south ap-southeast ca-central ca-west cn-north cn-northwest eu-central
  eu-north eu-south eu-west il-central me-central me-south mx-central sa-east us-east us-west us-gov-east us-gov-west`.split(
  /\s+/,
);
const REGION = /^([a-z]{2}(-gov|-iso[a-z]?)?|eusc-[a-z]{2})-(central|(north|south)(east|west)?|east|west)-[1-9]\d?$/;

const isGlob = (text: string): boolean => /[*?]/.test(text);

export function regionFix(name: string): string | undefined {
  const swapped = AREAS.find((area) => name.startsWith(`${area.charAt(1)}${area.charAt(0)}${area.slice(2)}-`));
  if (REGION.test(name) && swapped === undefined) return undefined;
  if (name === 'all') return '`all` stands alone, without other regions.';
  const [, area = name, number = '1'] = /^(\D+?)[-_ ]?0*([1-9])[a-z]?$/.exec(name.trim()) ?? [];
  const guess = swapped ?? nearest(area, AREAS);
  return guess === undefined ? 'Use a region code such as eu-west-1.' : `Did you mean ${guess}-${number}?`;
}

/** For where `all` has no meaning. */
export function oneRegionFix(name: string): string | undefined {
  return regionFix(name === 'all' ? '' : name);
}

export function checkFix(id: string, ids: readonly string[]): string | undefined {
  return ids.includes(id) ? undefined : chooseFrom(id, ids);
}

export function regionPatternFix(pattern: string): string | undefined {
  return isGlob(pattern) ? undefined : oneRegionFix(pattern);
}

export function checkPatternFix(pattern: string, { scan, pins }: CheckIds): string | undefined {
  const ids = [...scan, HEALTH_CHECK, ...pins];
  return ids.some((id) => matchesPattern(pattern, id)) ? undefined : chooseFrom(pattern, ids);
}

export function accountPatternFix(pattern: string): string | undefined {
  return /^(\d{12}|[\d*?]*[*?][\d*?]*)$/.test(pattern) ? undefined : 'Use the 12 digits of an account id.';
}

export function accountFix(id: string): string | undefined {
  if (/^\d{12}$/.test(id)) return undefined;
  if (/^all$/i.test(id)) return '`all` stands alone, and only for the accounts to watch.';
  if (/^\d{4}-\d{4}-\d{4}$/.test(id)) return `Leave out the hyphens: ${id.replaceAll('-', '')}.`;
  const lostZeros = /^\d{9,11}$/.test(id) ? ', with any zeros that it starts with' : '';
  return `Use the 12 digits of an account id${lostZeros}.`;
}

export function roleFix(name: string): string | undefined {
  if (name.startsWith('arn:'))
    return `Give the role's name alone, such as ${name.replace(/^.*:role\//, '')}, since each account has its own.`;
  return /^([\w+=,.@-]+\/)*[\w+=,.@-]{1,64}$/.test(name)
    ? undefined
    : "Use an IAM role's name, such as PatchWatchRead, or path/NAME.";
}

export function severityPatternFix(pattern: string): string | undefined {
  return SEVERITIES.some((severity) => matchesPattern(pattern, severity)) ? undefined : chooseFrom(pattern, SEVERITIES);
}

/** The integration key is sent there, so only this machine may be reached without TLS. */
export function endpointFix(url: string): string | undefined {
  return /^(https:\/\/[\w.-]+|http:\/\/(127\.0\.0\.1|localhost|\[::1\]))(:\d+)?(\/[\w./-]*)?$/.test(url)
    ? undefined
    : "Use the https URL of PagerDuty's Events API, with no key in it. In the EU, its host is events.eu.pagerduty.com.";
}

export function clusterPatternFix(pattern: string): string | undefined {
  return /^[\w*?-]+$/.test(pattern)
    ? undefined
    : 'Use a cluster name, with * and ? as wildcards, or a list such as [prod, staging].';
}

export function resourcePatternFix(pattern: string): string | undefined {
  const [kind = '', name] = pattern.split(/\/(.*)/s);
  if (pattern.includes(',')) return 'Put several in a list, such as [nodegroup/web, nodegroup/batch].';
  if (name === undefined && ['cluster', 'auto-mode', 'fargate'].includes(kind)) return undefined;
  if (kind.startsWith('*') || (isGlob(kind) && matchesPattern(kind, 'cluster'))) return undefined;
  if (KINDS.some((known) => matchesPattern(kind, known)) && (name ?? isGlob(kind))) return undefined;
  const guess = name ? `${nearest(kind, KINDS) ?? 'nodegroup'}/${name}` : `nodegroup/${kind}`;
  return `A resource is cluster or KIND/NAME. Did you mean ${KINDS.some((known) => known === kind) ? `${kind}/*` : guess}?`;
}

export function tagPatternFix(pattern: string): string | undefined {
  return /^[“”‘’„]/.test(pattern) ? 'YAML does not know curly quotes: use straight ones, or none.' : undefined;
}
