import { yamlComments } from '../../../text/yaml-comments';
import type { Found } from '../../found';
import { refuseUndecoded } from '../../source';
import { field, itemsOf, textOf, unknown, type Value } from '../../value';
import type { Reading } from '..';
import { readDocuments } from '../yaml';
import { findInClusterConfig } from './eksctl';
import { findInNodeClass } from './karpenter';
import { readPlan, type UpgradePlan } from './plan';
import { findInPlans } from './plan-pairs';

/** A YAML file without these words holds no pin, so it is not parsed. */
export const MANIFEST_HINT = /eksctl\.io|ClusterConfig\b|EC2NodeClass|upgrade\.cattle\.io|kind["']?:\s*["']?Plan\b/;

const KINDS = new Map([
  ['eksctl.io', 'ClusterConfig'],
  ['karpenter.k8s.aws', 'EC2NodeClass'],
  ['upgrade.cattle.io', 'Plan'],
]);

/** A copy in which what Flux, envsubst or a template will fill in is unknown. */
function withPlaceholders(value: Value): Value {
  if (value.type === 'list') return { ...value, items: value.items.map((item) => () => withPlaceholders(item())) };
  if (value.type === 'map') {
    return {
      ...value,
      entries: new Map([...value.entries].map(([key, item]) => [key, () => withPlaceholders(item())])),
    };
  }
  if (value.type !== 'text' || !/\$[{(A-Za-z_]|\{\{|<.*>/.test(value.text)) return value;
  return unknown(value.text, `${value.text} is a placeholder`, value.at);
}

/** Takes Kubernetes-style documents, from YAML files or from Terraform. */
export class Manifests {
  private readonly plans = new Map<string, UpgradePlan>();

  constructor(private readonly found: Found) {}

  add(written: Value): void {
    const documents = textOf(field(written, 'kind')) === 'List' ? itemsOf(field(written, 'items')) : [written];
    for (const document of documents) if (document.type === 'map') this.addOne(withPlaceholders(document), document.at);
  }

  private addOne(document: Value, at: UpgradePlan['site']['at']): void {
    const [group = ''] = (textOf(field(document, 'apiVersion')) ?? '').split('/');
    const kind = textOf(field(document, 'kind')) ?? '';
    const name = textOf(field(document, 'metadata', 'name'));
    const site = { at, address: `${kind}/${name ?? '*'}`, resource: 'cluster' };
    const meant = group.normalize('NFKC').trim().toLowerCase();
    const expected = KINDS.get(meant);
    if (expected && (group !== meant || kind !== expected)) {
      this.found.gap(site, `kind "${kind}" of ${group} is not understood: only ${expected} of ${meant} is`);
    }
    if (group === 'eksctl.io' && kind === 'ClusterConfig')
      findInClusterConfig(this.found, document, { ...site, cluster: name });
    if (group === 'karpenter.k8s.aws' && kind === 'EC2NodeClass') {
      findInNodeClass(this.found, document, { ...site, resource: `karpenter/${name ?? ''}` });
    }
    if (group === 'upgrade.cattle.io' && kind === 'Plan') {
      // Terraform's values belong to one world, so they are read now.
      const plan = readPlan(this.found, field(document, 'spec'), site, name);
      if (plan) this.plans.set(`${at.file}:${at.line}:${plan.target?.at.file ?? ''}:${plan.target?.start ?? ''}`, plan);
    }
  }

  /** Plans are judged in pairs, so only once all are in. */
  finish(): void {
    findInPlans(this.found, [...this.plans.values()]);
  }
}

export function findInManifests(paths: readonly string[], { files, manifests, named }: Reading): void {
  for (const path of paths) {
    const documents = files.parse(path, (source) => {
      // Zero bytes between the letters must not hide the hint, or a file with pins would be passed over in silence.
      if (!named.includes(path) && !MANIFEST_HINT.test(source.text.replaceAll('\0', ''))) return [];
      refuseUndecoded(source, yamlComments(source.text));
      return readDocuments(source);
    });
    for (const document of documents ?? []) manifests.add(document);
  }
}
