/** Which resources and modules hold pins, and what reads each. */
import type { Found, Site } from '../../found';
import { field } from '../../value';
import { namesVersion } from '../../vocabulary';
import { MANIFEST_HINT, type Manifests } from '../manifests';
import { CLOUD_POSSE_CLUSTER, CLOUD_POSSE_GROUP, findInCloudPosseCluster, findInCloudPosseGroup } from './cloudposse';
import { EKS_MODULE, findInAddon, findInCluster, findInNodeGroup } from './eks';
import { findInEksModule, OWN_INPUTS, VERSION_INPUTS } from './eks-module';
import type { Copy } from './instance';
import { moduleSourceOf } from './modules';
import { AKS, findInCloudCluster, findInCloudPool, GKE } from './other-clouds';
import { findInRemoteModule } from './remote';
import type { Block } from './syntax';

type Finder = (found: Found, copy: Copy, manifests: Manifests) => void;

export const siteOf = ({ block, address }: Pick<Copy, 'block' | 'address'>): Site => ({
  at: block.at,
  address,
  resource: 'cluster',
});

const findInYamlBody: Finder = (found, copy, manifests) => {
  const body = field(copy.args, 'yaml_body');
  for (const document of ('documents' in body ? body.documents?.() : undefined) ?? []) {
    if (document.type === 'unknown' && MANIFEST_HINT.test(document.id))
      found.gap(siteOf(copy), `the yaml_body of ${copy.address} is not plain YAML`);
    else manifests.add(document);
  }
};

const RESOURCES = new Map<string | undefined, Finder>([
  ['aws_eks_cluster', findInCluster],
  ['aws_eks_node_group', findInNodeGroup],
  ['aws_eks_addon', findInAddon],
  ['google_container_cluster', findInCloudCluster.bind(undefined, GKE)],
  ['google_container_node_pool', findInCloudPool.bind(undefined, GKE)],
  ['azurerm_kubernetes_cluster', findInCloudCluster.bind(undefined, AKS)],
  ['azurerm_kubernetes_cluster_node_pool', findInCloudPool.bind(undefined, AKS)],
  ['kubectl_manifest', findInYamlBody],
  [
    'kubernetes_manifest',
    (_, { args }, manifests) => {
      manifests.add(field(args, 'manifest'));
    },
  ],
]);

/** A fork may have inputs that the original lacks. */
const findInEksModuleOrFork: Finder = (found, copy) => {
  findInEksModule(found, copy);
  findInRemoteModule(found, copy, VERSION_INPUTS);
};

const MODULES: readonly [RegExp, Finder][] = [
  [CLOUD_POSSE_CLUSTER, findInCloudPosseCluster],
  [CLOUD_POSSE_GROUP, findInCloudPosseGroup],
  [EKS_MODULE, findInEksModuleOrFork],
  [
    /terraform-google-modules\/(kubernetes-engine\/google|terraform-google-kubernetes-engine)/,
    findInCloudCluster.bind(undefined, GKE),
  ],
  [/\bAzure\/(aks\/azurerm|terraform-azurerm-aks)\b/i, findInCloudCluster.bind(undefined, AKS)],
];

const findByInputNames: Finder = (found, copy) => {
  findInRemoteModule(found, copy);
};

/** `inputs` are the names of a module's arguments. */
export function finderOf(block: Block, inputs: () => Iterable<string> = () => block.body.keys()): Finder | undefined {
  if (block.type === 'resource') return RESOURCES.get(block.labels[0]);
  if (block.type !== 'module') return undefined;
  const known = MODULES.find(([pattern]) => pattern.test(moduleSourceOf(block)))?.[1];
  if (known) return known;
  const names = [...inputs()];
  if (names.some((name) => OWN_INPUTS.includes(name))) return findInEksModuleOrFork;
  return names.some(namesVersion) ? findByInputNames : undefined;
}
