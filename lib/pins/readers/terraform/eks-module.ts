/** terraform-aws-modules/eks and its forks. Version 18 renamed its node groups, and 21 its other inputs. */
import { tagsOf, type Found, type Site, type Use } from '../../found';
import {
  computed,
  field,
  isBlank,
  isOpaque,
  member,
  NULL,
  writtenAt,
  textOf,
  type Text,
  type Value,
} from '../../value';
import { findInGroup } from '../nodegroup';
import { clusterSite, firstSet, memberOf } from './eks';
import { elementsOf } from './functions';
import type { Copy } from './instance';
import { moduleSourceOf } from './modules';

const RENAMED = ['cluster_version', 'kubernetes_version'] as const;
export const VERSION_INPUTS: readonly string[] = RENAMED;
/** A module that takes one of these is a fork, whatever it is called. */
export const OWN_INPUTS: readonly string[] = ['eks_managed_node_groups', 'eks_managed_node_group_defaults'];

const isOriginal = ({ block }: Copy): boolean => moduleSourceOf(block).includes('terraform-aws-modules/');

/** Nothing when the constraint leaves it open, as `>= 19.0` does. */
function isAtLeast21({ block, args }: Copy): boolean | undefined {
  const constraint =
    /[?&](?:ref|version)=v?(\d+\.[\d.]*)/.exec(moduleSourceOf(block))?.[1] ?? textOf(field(args, 'version')) ?? '';
  for (const [, operator = '=', major, rest = ''] of constraint.matchAll(/(~>|[<>!]?=|[<>])?\s*v?(\d+)([\d.]*)/g)) {
    const isNew = Number(major) >= 21;
    if (operator === '=' || operator === '~>') return isNew;
    if (operator.startsWith('>') && isNew) return true;
    if (operator.startsWith('<') && (!isNew || (operator === '<' && major === '21' && !/[1-9]/.test(rest))))
      return false;
  }
  return undefined;
}

interface Call {
  readonly found: Found;
  readonly isNew: boolean;
  readonly controlPlane?: Text;
}

function findInModuleGroup(
  { found, isNew, controlPlane }: Call,
  site: Site,
  input: (key: string) => Value,
  managed: boolean,
): void {
  if (textOf(input('create')) === 'false') return;
  const [image, latest] = [input('ami_id'), input('use_latest_ami_release_version')];
  const release = managed ? input('ami_release_version') : NULL;
  if (isOpaque(latest) && !isBlank(release)) found.unresolved(latest, site, 'use_latest_ami_release_version');
  const floats = isBlank(latest) ? isNew : textOf(latest) === 'true';
  let ineffective: Use['ineffective'];
  if (!isBlank(image) && (image.type !== 'unknown' || image.floats) && image.type !== 'fault') {
    ineffective = {
      summary: 'ami_id is set, so the module ignores ami_release_version',
      fix: 'Remove one of the two.',
    };
  } else if (floats) {
    const why = isBlank(latest) ? 'is true by default from version 21 of the module' : 'is true';
    ineffective = {
      summary: `use_latest_ami_release_version ${why}, and overrides ami_release_version`,
      fix: 'Set use_latest_ami_release_version = false to keep the pin, or remove the pin to take each new release at apply.',
    };
  }
  const version = [...RENAMED, 'version'].map(input).find((value) => !isBlank(value)) ?? NULL;
  const amiType = isNew && isBlank(input('ami_type')) ? computed('AL2023_x86_64_STANDARD', site.at) : input('ami_type');
  const releaseKey = 'ami_release_version';
  findInGroup(found, {
    site,
    controlPlane,
    version,
    amiType,
    release,
    image,
    releaseKey,
    ineffective,
    floats: floats || !managed || isOpaque(latest),
  });
}

/** The entries of one of the module's maps. One that cannot be resolved is a gap. */
function entriesOf(found: Found, site: Site, args: Value, input: string, follows?: Text): [string, Value][] {
  return elementsOf(field(args, input), site.at).flatMap(([key, entry]) => {
    const value = entry();
    if (!isOpaque(value)) return [[textOf(key) ?? '*', value]];
    found.unresolved(value, site, input, { follows });
    return [];
  });
}

const GROUPS = [
  ['eks_managed_node_groups', 'eks_managed_node_group_defaults', 'nodegroup'],
  ['node_groups', 'node_groups_defaults', 'nodegroup'],
  ['self_managed_node_groups', 'self_managed_node_group_defaults', 'self-managed'],
  ['worker_groups', 'workers_group_defaults', 'self-managed'],
  ['worker_groups_launch_template', 'workers_group_defaults', 'self-managed'],
] as const;

function findInRoot(found: Found, copy: Copy, stated: boolean | undefined, isNew: boolean): void {
  const { args, instance } = copy;
  const site = clusterSite(copy);
  const [wrong, right] = isNew ? RENAMED : RENAMED.toReversed();
  const supportType = textOf(field(firstSet(args, 'upgrade_policy', 'cluster_upgrade_policy'), 'support_type'));
  const controlPlane = found.pin('eks-version', firstSet(args, right, wrong), site, { supportType });
  if (stated !== undefined && isOriginal(copy) && !isBlank(field(args, wrong))) {
    const summary = `this version of the module has no input ${wrong}: version 21 renamed ${RENAMED.join(' to ')}`;
    const finding = { check: 'pin-ineffective', severity: 'warning', summary, fix: `Call it ${right}.` } as const;
    found.finding(site, finding, controlPlane?.at);
  }

  const inside = (input: string, key: string, resource: string, entry: Value): Site => ({
    ...site,
    at: writtenAt(entry) ?? site.at,
    address: `${site.address}.${input}["${key}"]`,
    resource,
    tags: { ...site.tags, ...tagsOf(field(entry, 'tags')) },
  });
  const addons = ['addons', 'cluster_addons'].flatMap((input) =>
    entriesOf(found, site, args, input, controlPlane).map(([key, entry]) => () => {
      const addon = textOf(field(entry, 'name')) ?? key;
      found.pin('eks-addon', field(entry, 'addon_version'), inside(input, key, `addon/${addon}`, entry), {
        addon,
        follows: controlPlane,
      });
    }),
  );
  const groups = GROUPS.flatMap(([input, defaults, kind]) =>
    entriesOf(found, site, args, input, controlPlane).map(([key, entry]) => () => {
      const read = (name: string): Value => member(entry, name) ?? field(args, defaults, name);
      const at = inside(input, key, `${kind}/${textOf(field(entry, 'name')) ?? key}`, entry);
      findInModuleGroup({ found, isNew, controlPlane }, at, read, kind === 'nodegroup');
    }),
  );
  // One to a world, so that their unknowns add up and do not multiply.
  instance.world.pick([...addons, ...groups])?.();
}

export function findInEksModule(found: Found, copy: Copy): void {
  const { args, block } = copy;
  if (textOf(firstSet(args, 'create', 'create_eks')) === 'false') return;
  const stated = isAtLeast21(copy);
  // A fork may number its versions afresh, so it is taken for the newer only where its number says so.
  const isNew = stated ?? (isOriginal(copy) && !args.entries.has('cluster_version'));
  const part = /\/\/modules\/([\w-]+)/.exec(moduleSourceOf(block))?.[1];
  if (part === undefined || (part === 'eks' && !isOriginal(copy))) findInRoot(found, copy, stated, isNew);
  else if (part.endsWith('managed-node-group')) {
    const managed = part.startsWith('eks-');
    const name = textOf(field(args, 'name')) ?? block.labels.join();
    const { site, controlPlane } = memberOf(copy, `${managed ? 'nodegroup' : 'self-managed'}/${name}`);
    // `version` is the module's own here.
    findInModuleGroup(
      { found, isNew, controlPlane },
      site,
      (key) => (key === 'version' ? NULL : field(args, key)),
      managed,
    );
  }
}
