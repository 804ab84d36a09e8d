/** CloudFormation templates, in YAML or JSON. One that does not parse is left to the sweep. */
import { yamlComments } from '../../text/yaml-comments';
import type { Found, Site } from '../found';
import { attempt, refuseUndecoded } from '../source';
import {
  asText,
  field,
  isBlank,
  itemsOf,
  member,
  NULL,
  textOf,
  textsIn,
  unknown,
  writtenAt,
  type Dictionary,
  type Text,
  type Value,
} from '../value';
import type { Reading } from '.';
import { findInGroup } from './nodegroup';
import { readDocuments } from './yaml';

const MAX_DEPTH = 8;
const KEPT =
  'a stack keeps the value that its parameter had, so a new default would change nothing: pass it when you deploy';

/** The entries of a map, or all of them where the key is known only when the stack is deployed. */
function entriesAt(map: Value, key: string | undefined): Value[] {
  if (map.type !== 'map') return [];
  return key === undefined ? [...map.entries.values()].map((entry) => entry()) : [member(map, key) ?? []].flat();
}

/** Every value that a property may take. */
function resolve(template: Dictionary, value: Value, depth = 0): Value[] {
  const [call] = value.type === 'map' ? value.entries : [];
  if (value.type !== 'map' || !call) {
    const isLookedUp = value.type === 'text' && value.text.includes('{{');
    return [isLookedUp ? unknown(value.text, `${value.text} is a placeholder`, value.at) : value];
  }
  const [name, argument] = [call[0].replace('Fn::', ''), call[1]()];
  const open = (reason: string): Value[] => [unknown(name, reason, value.at)];
  const inner = (item: Value = NULL): Value[] =>
    depth < MAX_DEPTH ? resolve(template, item, depth + 1) : open('it is nested too deeply');
  const [first, second, third] = itemsOf(argument);
  const parameter =
    name === 'Ref' ? textOf(argument) : name === 'Sub' && /^\$\{(\w+)\}$/.exec(textOf(argument) ?? '')?.[1];

  if (parameter === 'AWS::NoValue') return [NULL];
  if (parameter) {
    const declared = field(template, 'Parameters', parameter);
    const fallback = field(declared, 'Default');
    if (textOf(field(declared, 'Type'))?.startsWith('AWS::SSM::')) {
      const floats = textOf(fallback)?.startsWith('/aws/service/');
      return [{ ...unknown(parameter, `the parameter ${parameter} is read from SSM`, value.at), floats }];
    }
    return fallback.type === 'text'
      ? [{ ...fallback, unproved: KEPT }]
      : open(`the parameter ${parameter} has no default`);
  }
  if (name === 'If') return [...inner(second), ...inner(third)];
  if (name === 'Sub' && textOf(argument)?.includes('${') === false) return [argument];
  if (name !== 'FindInMap') return open(`Fn::${name} is not evaluated`);
  const keyOf = (key: Value = NULL): string | undefined => (key.type === 'text' ? key.text : undefined);
  return entriesAt(field(template, 'Mappings'), keyOf(first))
    .flatMap((map) => entriesAt(map, keyOf(second)))
    .flatMap((row) => entriesAt(row, keyOf(third)));
}

function findInTemplate(found: Found, template: Dictionary): void {
  const resources = field(template, 'Resources');
  const valuesOf = (resource: Value, ...keys: readonly string[]): Value[] =>
    resolve(template, field(resource, 'Properties', ...keys));
  const firstOf = (resource: Value, ...keys: readonly string[]): Value =>
    valuesOf(resource, ...keys).find((value) => !isBlank(value)) ?? NULL;
  const referredTo = (value: Value): Value => field(resources, textOf(field(value, 'Ref')) ?? '');

  for (const [address, entry] of resources.type === 'map' ? resources.entries : []) {
    const resource = entry();
    const type = /^AWS(?:QS)?::EKS::(\w+)$/.exec(textOf(field(resource, 'Type')) ?? '')?.[1];
    const owner = type === 'Cluster' ? resource : referredTo(field(resource, 'Properties', 'ClusterName'));
    const cluster = textOf(firstOf(owner, 'Name')) ?? textOf(firstOf(resource, 'ClusterName'));
    const site: Site = { at: writtenAt(resource) ?? template.at, address, resource: 'cluster', cluster };
    const versions = valuesOf(owner, 'Version');
    // Where a mapping gives several, which release goes with which is not known.
    const controlPlane = versions.length === 1 ? asText(versions[0] ?? NULL) : undefined;

    if (type === 'Cluster') {
      const supportType = textOf(firstOf(resource, 'UpgradePolicy', 'SupportType'));
      for (const version of versions) found.pin('eks-version', version, site, { supportType });
    } else if (type === 'Addon') {
      const addon = textOf(firstOf(resource, 'AddonName'));
      for (const version of valuesOf(resource, 'AddonVersion'))
        found.pin(
          'eks-addon',
          version,
          { ...site, resource: `addon/${addon ?? ''}` },
          { addon, follows: controlPlane },
        );
    } else if (type === 'Nodegroup') {
      const launch = referredTo(field(resource, 'Properties', 'LaunchTemplate', 'Id'));
      for (const release of valuesOf(resource, 'ReleaseVersion')) {
        findInGroup(found, {
          site: { ...site, resource: `nodegroup/${textOf(firstOf(resource, 'NodegroupName')) ?? address}` },
          controlPlane,
          version: firstOf(resource, 'Version'),
          amiType: firstOf(resource, 'AmiType'),
          release,
          image: firstOf(launch, 'LaunchTemplateData', 'ImageId'),
          releaseKey: 'ReleaseVersion',
        });
      }
    }
  }

  const parameters = field(template, 'Parameters');
  for (const [name, entry] of parameters.type === 'map' ? parameters.entries : []) {
    const literals: Text[] = textsIn(field(entry(), 'Default'));
    found.defaults.push({ name, literals });
    for (const literal of literals)
      found.allowOnly(literal, textsIn(field(entry(), 'AllowedValues')), `the AllowedValues of ${name}`);
  }
}

export function findInCloudFormation(paths: readonly string[], { files, found }: Reading): void {
  for (const path of paths.filter((one) => /\.(ya?ml|json|template|cfn)$/i.test(one))) {
    const documents = attempt(() => {
      if (!/AWS(QS)?::EKS::/.test(files.read(path).text)) return [];
      const source = files.open(path);
      refuseUndecoded(source, yamlComments(source.text));
      return readDocuments(source);
    });
    for (const template of Array.isArray(documents) ? documents : [])
      if (template.type === 'map') findInTemplate(found, template);
  }
}
