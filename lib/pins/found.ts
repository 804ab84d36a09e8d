import type { Tags } from '../model/finding';
import { nextMinor } from '../model/versions';
import { minorInImageName } from './image-names';
import type { PinFinding, PinKind, PinUnchecked, Place } from './result';
import { asText, isBlank, isOpaque, writtenAt, type Text, type Value } from './value';

/** A resource in a file, and what overrides and snoozes can match it by. */
export interface Site {
  readonly at: Place;
  readonly address: string;
  readonly resource: string;
  readonly cluster?: string;
  /** The name by which Karpenter finds its subnets, which is usually its cluster's. */
  readonly discovers?: string;
  readonly region?: string;
  readonly tags?: Tags;
  readonly route?: Route;
}

/** How a reader came to a resource, which often names its environment. */
export interface Route {
  /** The var files that were passed and the root module, or else the Terragrunt unit or the overlay. */
  readonly paths: readonly string[];
  /** What the workspace, or a variable without a value, was taken to be. */
  readonly assumed: readonly string[];
  /** The var files that give the same result, when none was needed. */
  readonly alike: readonly string[];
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
  /** Installers and packages each spell a k3s or RKE2 version in their own way, where a Plan takes only one. */
  readonly anySpelling?: boolean;
  /** Only nearness ties it to the version that it follows. */
  readonly isGuess?: boolean;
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

/** Something that may be a pin, and cannot be judged. */
export interface Gap {
  readonly site: Site;
  readonly at: Place;
  readonly reason: string;
  /** It is an image, a pool or an add-on, so its cluster may not move without it. */
  readonly tied?: { readonly follows?: Text };
  /** The literal was read, and only what it is for is in doubt. */
  readonly literal?: Text;
}

/** The literals that a variable or a parameter has unless something sets it by this name. */
export interface Default {
  readonly name: string;
  readonly literals: readonly Text[];
}

/** What the finders gather. */
export class Found {
  uses: Use[] = [];
  findings: { readonly site: Site; readonly finding: PinFinding }[] = [];
  gaps: Gap[] = [];
  readonly blockers: BumpBlocker[] = [];
  /** Lines, or whole files, that a reader has shown to have no effect. */
  readonly dismissed: PinUnchecked[] = [];
  readonly defaults: Default[] = [];
  /** Set by a reader while it follows a route. */
  route?: () => Route;

  /** Records a value as a pin if it is a literal, and as a gap if it cannot be resolved. */
  pin(kind: PinKind, value: Value, site: Site, details: Details = {}): Text | undefined {
    const literal = asText(value);
    if (literal) {
      const isName = kind === 'ami-id' && minorInImageName(literal.text) !== undefined;
      const route = site.route ?? (details.follows ? undefined : this.route?.());
      this.uses.push({ ...site, ...details, kind: isName ? 'ami-name' : kind, literal, route });
    } else if (!isBlank(value) && !details.ineffective) {
      const isTied = site.resource !== 'cluster' && (details.follows !== undefined || !kind.endsWith('-version'));
      this.unresolved(value, site, NOUNS[kind] ?? 'the version', isTied ? details : undefined);
    }
    return literal;
  }

  unresolved(value: Value, site: Site, what: string, tied?: Gap['tied']): void {
    if ((value.type === 'fault' && value.assumed) || (value.type === 'unknown' && value.floats)) return;
    const why = isOpaque(value) ? value.reason : `it is a ${value.type}`;
    const reason = `${what} of ${site.address} cannot be resolved: ${why}`;
    this.gaps.push({ site, at: writtenAt(value) ?? site.at, reason, tied });
  }

  gap(site: Site, reason: string, at = site.at): void {
    this.gaps.push({ site, at, reason });
  }

  /** Only the literals that could be taken for pins are kept. */
  dismiss(literals: readonly Text[], reason: string): void {
    for (const { text, at } of literals) if (/\d\.\d|@|^ami-|^v\d/.test(text)) this.dismissed.push({ ...at, reason });
  }

  /** Says why literals, by their ids, are not shown to be in force. */
  doubt(reasons: ReadonlyMap<string, string>): void {
    this.uses = this.uses.map((use) => {
      const unproved = reasons.get(literalId(use.literal));
      return unproved === undefined || use.literal.unproved ? use : { ...use, literal: { ...use.literal, unproved } };
    });
  }

  /** Where a list of the values that are accepted has this version, it may move only as far as the list goes. */
  allowOnly(literal: Text, allowed: readonly Text[], list: string): void {
    if (!allowed.some(({ text }) => text === literal.text)) return;
    let lastMinor = literal.text;
    const has = (minor: string): boolean => /^1\.\d+$/.test(minor) && allowed.some(({ text }) => text === minor);
    while (has(nextMinor(lastMinor))) lastMinor = nextMinor(lastMinor);
    const reason = `the new value must first be added to ${list}`;
    this.blockers.push(has(lastMinor) ? { literal, reason, lastMinor } : { literal, reason, patches: true });
  }

  /** Keeps these literals from being edited at all. */
  hold(literals: readonly Text[], reason: string): void {
    for (const literal of literals) this.blockers.push({ literal, reason, patches: true });
  }

  finding(site: Site, finding: Omit<PinFinding, keyof Place>, at = site.at): void {
    this.findings.push({ site, finding: { ...finding, ...at } });
  }
}

const NOUNS: Partial<Readonly<Record<PinKind, string>>> = { 'eks-ami-release': 'the release', 'ami-id': 'the image' };

export const placeOf = ({ file, line }: Place): string => `${file}:${line}`;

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
