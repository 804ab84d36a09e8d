import type { Tags } from '../model/finding';
import type { PinFinding, PinKind, Place } from './result';
import { asText, isBlank, isOpaque, writtenAt, type Text, type Value } from './value';

/** A resource in a file, and what overrides and snoozes can match it by. */
export interface Site {
  readonly at: Place;
  readonly address: string;
  readonly resource: string;
  readonly cluster?: string;
  readonly region?: string;
  readonly tags?: Tags;
}

/** One resource's use of a literal. */
export interface Use extends Site {
  readonly kind: PinKind;
  readonly literal: Text;
  /** The version that it goes with: a pool's control plane, a release's node group, an add-on's cluster. */
  readonly follows?: Text;
  /** Absent when it could not be resolved. */
  readonly amiType?: string;
  readonly addon?: string;
  /** It is a Karpenter alias, such as `al2023@v20260714`. */
  readonly alias?: boolean;
  readonly supportType?: string;
  /** Why the literal has no effect here, and how to give it one. */
  readonly ineffective?: { readonly summary: string; readonly fix: string };
}

export type Details = Omit<Use, keyof Site | 'kind' | 'literal'>;

/** What stops a version from moving. */
export interface BumpBlocker {
  readonly literal: Text;
  readonly reason: string;
  /** Only the minors after this one are barred. By default any other minor is. */
  readonly lastMinor?: string;
  /** Patches are barred too. */
  readonly patches?: boolean;
}

/** What the finders gather. */
export class Found {
  readonly uses: Use[] = [];
  readonly findings: { readonly site: Site; readonly finding: PinFinding }[] = [];
  readonly gaps: { readonly site: Site; readonly at: Place; readonly reason: string }[] = [];
  readonly blockers: BumpBlocker[] = [];

  /** Records a value as a pin if it is a literal, and as a gap if it cannot be resolved. */
  pin(kind: PinKind, value: Value, site: Site, details: Details = {}): Text | undefined {
    const literal = asText(value);
    if (literal) this.uses.push({ ...site, ...details, kind, literal });
    else if (!isBlank(value) && !details.ineffective) {
      const missed = this.unresolved(value, site, NOUNS[kind]);
      if (missed && details.follows && kind === 'eks-ami-release') {
        this.blockers.push({ literal: details.follows, reason: `the release of ${site.address} cannot be resolved` });
      }
    }
    return literal;
  }

  /** Whether the value is really a gap. */
  unresolved(value: Value, site: Site, what: string): boolean {
    if ((value.type === 'fault' && value.assumed) || (value.type === 'unknown' && value.floats)) return false;
    const why = isOpaque(value) ? value.reason : `it is a ${value.type}`;
    this.gap(site, `${what} of ${site.address} cannot be resolved: ${why}`, writtenAt(value));
    return true;
  }

  gap(site: Site, reason: string, at = site.at): void {
    this.gaps.push({ site, at, reason });
  }

  finding(site: Site, finding: Omit<PinFinding, keyof Place>, at = site.at): void {
    this.findings.push({ site, finding: { ...finding, ...at } });
  }
}

const NOUNS: Readonly<Record<PinKind, string>> = {
  'eks-version': 'the version',
  'eks-ami-release': 'the release',
  'ami-id': 'the image',
  'eks-addon': 'the version',
  'k3s-version': 'the version',
  'gke-version': 'the version',
  'aks-version': 'the version',
};

/** The same for every use of one literal. */
export function literalId({ at, start, text }: Text): string {
  return `${at.file}\0${at.line}\0${start ?? text}`;
}

export function tagsOf(value: Value): Tags {
  const entries = value.type === 'map' ? [...value.entries] : [];
  return Object.fromEntries(
    entries.flatMap(([name, tag]) => {
      const text = asText(tag())?.text;
      return text === undefined ? [] : [[name, text]];
    }),
  );
}
