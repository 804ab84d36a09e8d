/** The nodes that an update adds before it removes any. */
import { unique } from '../../model/collections';
import { templateId, type RegionFleet } from '../../model/fleet';
import type { Blocker } from '../../model/launch';
import { valueOf } from '../../model/read';
import type { Pool } from '../pools';

/** What was found of one cause. */
export interface Verdict {
  readonly blocker?: Blocker;
  /** Something that could show a blocker was not read. */
  readonly unread?: boolean;
  /** What no rule can judge, in words for a note. */
  readonly unknown?: string;
}

/** `MINIMAL` removes a node before it adds one, so it needs only what it has freed. */
export function surges({ nodes, updateStrategy = 'DEFAULT' }: Pool['group']): boolean {
  return nodes !== 0 && updateStrategy === 'DEFAULT';
}

/** While EKS changes a group, its own new nodes may be what fills a subnet or a quota. */
export function isChanging({ status = '' }: Pool['group']): boolean {
  return ['CREATING', 'UPDATING', 'DELETING'].includes(status);
}

export function instanceTypesOf(group: Pool['group'], templates: RegionFleet['templates']): readonly string[] {
  const { instanceTypes = [], launchTemplate } = group;
  const ofTemplate = launchTemplate && valueOf(templates?.get(templateId(launchTemplate)))?.instanceType;
  return instanceTypes.length === 0 && ofTemplate ? [ofTemplate] : instanceTypes;
}

export interface Surge {
  /** The zones of the group's subnets. */
  readonly zones: readonly string[];
  /** Those that have a node, and so must get a new one. Absent when the instances do not show it. */
  readonly occupied?: readonly string[];
  /** How many nodes it surely adds. */
  readonly least: number;
  readonly most: number;
}

/** EKS adds `maxUnavailable` nodes or up to two a zone, whichever is more. How it rounds a percentage is not known. */
export function surgeOf({ group, instances, region }: Pool): Surge {
  const { nodes = 1, subnets = [], maxUnavailable, maxUnavailablePercentage = 0 } = group;
  const known = valueOf(region.launch?.subnets);
  const zones = unique(subnets.flatMap((id) => known?.get(id)?.zone ?? [])).sort();
  const seen = unique(instances.flatMap(({ zone, stopped }) => (stopped ? [] : (zone ?? [])))).sort();
  const atOnce = maxUnavailable ?? (nodes * maxUnavailablePercentage) / 100;
  return {
    zones,
    occupied: seen.length > 0 ? seen : undefined,
    least: Math.max(1, seen.length || Math.min(zones.length, nodes), Math.min(Math.floor(atOnce), nodes)),
    most: Math.max(2, 2 * zones.length, 2 * seen.length, Math.ceil(atOnce)),
  };
}
