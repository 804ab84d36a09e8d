import { yamlComments } from '../../../text/yaml-comments';
import type { Found } from '../../found';
import { refuseUndecoded } from '../../source';
import { field, itemsOf, textOf, textsIn, unknown, withTexts, type Text, type Value } from '../../value';
import type { Reading } from '..';
import { readDocuments } from '../yaml';
import { findInClusterConfig } from './eksctl';
import { findInNodeClass } from './karpenter';
import { build } from './kustomize';
import { readPlan, type UpgradePlan } from './plan';
import { findInPlans } from './plan-pairs';

/** A YAML file without these words holds no pin, so it is not parsed. */
export const MANIFEST_HINT = /eksctl\.io|ClusterConfig\b|EC2NodeClass|upgrade\.cattle\.io|kind["']?:\s*["']?Plan\b/;

const KINDS = new Map([
  ['eksctl.io', 'ClusterConfig'],
  ['karpenter.k8s.aws', 'EC2NodeClass'],
  ['upgrade.cattle.io', 'Plan'],
]);

/** What Flux, envsubst or a template will fill in is unknown. */
function unlessPlaceholder(value: Text): Value {
  return /\$[{(A-Za-z_]|\{\{|<.*>/.test(value.text)
    ? unknown(value.text, `${value.text} is a placeholder`, value.at)
    : value;
}

function unlisted(document: Value): Value[] {
  return textOf(field(document, 'kind')) === 'List' ? itemsOf(field(document, 'items')) : [document];
}

function groupOf(document: Value): { group: string; meant: string } {
  const [group = ''] = (textOf(field(document, 'apiVersion')) ?? '').split('/');
  return { group, meant: group.normalize('NFKC').trim().toLowerCase() };
}

/** Takes Kubernetes-style documents, from YAML files or from Terraform. */
export class Manifests {
  private readonly plans = new Map<string, UpgradePlan>();

  constructor(private readonly found: Found) {}

  add(written: Value): void {
    for (const document of unlisted(written))
      if (document.type === 'map') this.addOne(withTexts(document, unlessPlaceholder), document.at);
  }

  private addOne(document: Value, at: UpgradePlan['site']['at']): void {
    const { group, meant } = groupOf(document);
    const expected = KINDS.get(meant);
    if (!expected) return;
    const kind = textOf(field(document, 'kind')) ?? '';
    const name = textOf(field(document, 'metadata', 'name'));
    const site = { at, address: `${kind}/${name ?? '*'}`, resource: 'cluster' };
    if (group !== meant || kind !== expected) {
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
      const route = this.found.route?.();
      const key = JSON.stringify([at, plan?.target?.at.file, plan?.target?.start, route?.paths]);
      if (plan) this.plans.set(key, { ...plan, site: { ...site, route } });
    }
  }

  /** Plans are judged in pairs, so only once all are in. */
  finish(): void {
    findInPlans(this.found, [...this.plans.values()]);
  }
}

export function findInManifests(paths: readonly string[], { files, found, manifests, named }: Reading): void {
  const written = new Map<string, Value[]>();
  for (const path of paths) {
    const documents = files.parse(path, (source) => {
      // Zero bytes between the letters must not hide the hint, or a file with pins would be passed over in silence.
      if (!named.includes(path) && !MANIFEST_HINT.test(source.text.replaceAll('\0', ''))) return [];
      refuseUndecoded(source, yamlComments(source.text));
      return readDocuments(source).flatMap(unlisted);
    });
    const own = documents?.filter((document) => KINDS.has(groupOf(document).meant)) ?? [];
    if (own.length > 0) written.set(path, own);
  }
  for (const built of build(files, paths, written)) {
    const { document, by } = built;
    found.route = by === undefined ? undefined : () => ({ paths: [by], assumed: [], alike: [] });
    if (document !== built.written) found.dismiss(textsIn(field(built.written, 'spec')), 'every overlay replaces it');
    manifests.add(document);
  }
  found.route = undefined;
}
