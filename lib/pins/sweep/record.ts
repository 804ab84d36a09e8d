/** Turns what the sweep has seen into a pin or a gap. */
import { basename } from 'node:path';
import type { Found, Site } from '../found';
import type { PinKind } from '../result';
import { isDistribution } from '../versions';
import type { Shape } from './shape';
import type { Spot } from './spots';

export interface Sighting {
  readonly shape: Shape;
  readonly spot: Spot;
}

function siteOf({ literal: { at }, key }: Spot, resource = 'cluster'): Site {
  return { at, address: key || basename(at.file), resource };
}

/** `comment` is the one that names its kind, without which it is not edited. */
export function recordPin(found: Found, { shape, spot }: Sighting, kind: PinKind, comment?: { name?: string }): void {
  const { resource, literal = spot.literal, ...details } = shape.describe?.(spot, kind) ?? {};
  const unread = `no reader shows it to be in force: if it is, add the comment "patchwatch: ${kind}"`;
  const unproved = literal.unproved ?? (comment ? undefined : unread);
  const addon = kind === 'eks-addon' ? (comment?.name ?? details.addon) : undefined;
  const site = siteOf(spot, isDistribution(kind) ? 'cluster' : resource);
  found.pin(kind, { ...literal, unproved }, site, { ...details, addon, anySpelling: isDistribution(kind) });
}

export function recordDoubt(found: Found, { shape, spot }: Sighting, doubt: string): void {
  const [only = 'KIND', other] = shape.kinds;
  const reason = `${doubt}; settle it with the comment "patchwatch: ${other ? 'KIND' : only}" or "patchwatch: ignore"`;
  const { literal } = spot;
  found.gaps.push({ site: siteOf(spot), at: literal.at, reason, literal, tied: shape.tied ? {} : undefined });
}
