import { tagsOf, type Found, type Site } from '../../found';
import { field, itemsOf, NULL, writtenAt, textOf, type Value } from '../../value';
import { findInGroup } from '../nodegroup';

/** A release has the same name on every architecture, so x86 stands for all. */
const AMI_TYPES = new Map([
  ['amazonlinux2023', 'AL2023_x86_64_STANDARD'],
  ['amazonlinux2', 'AL2_x86_64'],
  ['bottlerocket', 'BOTTLEROCKET_x86_64'],
]);

function amiTypeOf(family: Value): Value {
  if (family.type !== 'text') return family;
  const [, year, edition] = /^WindowsServer(\d{4})(Core|Full)Container$/i.exec(family.text) ?? [];
  const windows = edition && `WINDOWS_${edition.toUpperCase()}_${year ?? ''}_x86_64`;
  return { ...family, text: AMI_TYPES.get(family.text.toLowerCase()) ?? windows ?? family.text };
}

/** eksctl resolves these words itself. */
function unlessAutomatic(value: Value): Value {
  return /^(latest|default|auto|auto-ssm|static)$/.test(textOf(value) ?? '') ? NULL : value;
}

export function findInClusterConfig(found: Found, config: Value, base: Site): void {
  const metadata = field(config, 'metadata');
  const site = { ...base, region: textOf(field(metadata, 'region')), tags: tagsOf(field(metadata, 'tags')) };
  const supportType = textOf(field(config, 'upgradePolicy', 'supportType'));
  const controlPlane = found.pin('eks-version', unlessAutomatic(field(metadata, 'version')), site, { supportType });
  const siteOf = (entry: Value, kind: string): Site => {
    const resource = `${kind}/${textOf(field(entry, 'name')) ?? '*'}`;
    const tags = { ...site.tags, ...tagsOf(field(entry, 'tags')) };
    return { ...site, at: writtenAt(entry) ?? site.at, address: `${site.address} ${resource}`, resource, tags };
  };

  for (const [key, kind] of [
    ['managedNodeGroups', 'nodegroup'],
    ['nodeGroups', 'self-managed'],
  ] as const) {
    for (const group of itemsOf(field(config, key))) {
      findInGroup(found, {
        site: siteOf(group, kind),
        controlPlane,
        version: NULL,
        amiType: amiTypeOf(field(group, 'amiFamily')),
        release: field(group, 'releaseVersion'),
        image: unlessAutomatic(field(group, 'ami')),
        releaseKey: 'releaseVersion',
        floats: kind === 'self-managed',
      });
    }
  }
  for (const entry of itemsOf(field(config, 'addons'))) {
    const details = { addon: textOf(field(entry, 'name')), follows: controlPlane };
    found.pin('eks-addon', unlessAutomatic(field(entry, 'version')), siteOf(entry, 'addon'), details);
  }
}
