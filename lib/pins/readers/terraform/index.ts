import { unique } from '../../../model/collections';
import { fileType } from '../../files';
import type { Found, Site } from '../../found';
import { UnreadableFile } from '../../source';
import { asText, field, type Value } from '../../value';
import type { Reading } from '..';
import { MANIFEST_HINT, type Manifests } from '../manifests';
import { readDocuments } from '../yaml';
import { EKS_MODULE, findInAddon, findInCluster, findInNodeGroup } from './eks';
import { findInEksModule } from './eks-module';
import { loadParser, readHclArguments } from './hcl';
import { Instance, type Copy } from './instance';
import { readJsonArguments } from './json';
import { Modules, moduleSourceOf, type Module } from './modules';
import { AKS, findInCloudCluster, findInCloudPool, GKE } from './other-clouds';
import type { Block } from './syntax';
import { assignVarFiles, noInputs, VarFileChoice } from './tfvars';
import { explore, TooComplex } from './worlds';

type Finder = (found: Found, copy: Copy, manifests: Manifests) => void;

const siteOf = ({ block, address }: Pick<Copy, 'block' | 'address'>): Site => ({
  at: block.at,
  address,
  resource: 'cluster',
});

/** The names under which people pass a Kubernetes version. */
const VERSION_NAME = /^((eks|gke|aks)_)?(cluster|kubernetes|k8s|eks|gke|aks)_version$/;
const looksLikeKubernetes = (value: Value): boolean => /^v?1\.\d\d(?!\d)/.test(asText(value)?.text ?? '');

/** A module that cannot be read may well hold a cluster, which must not pass in silence. */
const findInForeignModule: Finder = (found, copy) => {
  const source = moduleSourceOf(copy.block)
    .replace(/\/\/[^/]*@/, '//')
    .replace(/\?.*/, '');
  for (const [name, input] of copy.args.entries) {
    if (!VERSION_NAME.test(name)) continue;
    const value = input();
    if (looksLikeKubernetes(value) || (value.type === 'unknown' && /eks|gke|aks|kubernetes/.test(source + name))) {
      found.gap(siteOf(copy), `${name} goes to the module ${source}, which is not understood`, asText(value)?.at);
    }
  }
};

const findInYamlBody: Finder = (found, copy, manifests) => {
  const body = copy.block.body.get('yaml_body');
  if (body?.type !== 'heredoc' || !MANIFEST_HINT.test(body.source.text.slice(body.from, body.to))) return;
  try {
    for (const document of readDocuments(body.source, body.from, body.to)) manifests.add(document);
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    found.gap(siteOf(copy), `the yaml_body of ${copy.address} is not plain YAML`);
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

const MODULES: readonly [RegExp, Finder][] = [
  [EKS_MODULE, findInEksModule],
  [
    /terraform-google-modules\/(kubernetes-engine\/google|terraform-google-kubernetes-engine)/,
    findInCloudCluster.bind(undefined, GKE),
  ],
  [/\bAzure\/(aks\/azurerm|terraform-azurerm-aks)\b/i, findInCloudCluster.bind(undefined, AKS)],
];

function finderOf(block: Block): Finder | undefined {
  if (block.type === 'resource') return RESOURCES.get(block.labels[0]);
  if (block.type !== 'module') return undefined;
  const known = MODULES.find(([pattern]) => pattern.test(moduleSourceOf(block)))?.[1];
  return known ?? ([...block.body.keys()].some((name) => VERSION_NAME.test(name)) ? findInForeignModule : undefined);
}

/** Finds the pins of Terraform and tfvars files, starting from each module that no other calls. */
export async function findInTerraform(paths: readonly string[], { files, found, manifests }: Reading): Promise<void> {
  const parser = await loadParser();
  const modules = new Modules(
    files,
    parser,
    paths.filter((path) => fileType(path) === 'config'),
  );
  const varFiles = paths
    .filter((path) => fileType(path) === 'variables')
    .flatMap((path) => {
      const values = files.parse(path, (source) =>
        path.endsWith('.json') ? readJsonArguments(source) : readHclArguments(parser, source),
      );
      return values ? { path, values } : [];
    });

  const relevant = new Map<Module, Block[]>();
  function blocksOf(module: Module): Block[] {
    let blocks = relevant.get(module);
    if (!blocks) {
      // While it is being worked out, a module that calls itself counts as relevant, and is then refused.
      relevant.set(module, [...module.blocks]);
      blocks = module.blocks.filter((block) => {
        const inner = modules.calledBy(module, block);
        return inner ? blocksOf(inner).length > 0 : finderOf(block);
      });
      relevant.set(module, blocks);
    }
    return blocks;
  }

  const reached = new Set<Module>();
  function reach(module: Module): void {
    if (reached.has(module)) return;
    reached.add(module);
    calledFrom(module).forEach(reach);
  }
  const calledFrom = (module: Module): Module[] =>
    module.blocks.flatMap((block) => modules.calledBy(module, block) ?? []);
  const called = new Set(modules.listed.flatMap(calledFrom));
  const uncalled = modules.listed.filter((module) => !called.has(module));
  uncalled.forEach(reach);
  const roots = [...uncalled, ...modules.listed.filter((module) => !reached.has(module))];

  function visit(instance: Instance, block: Block | undefined): void {
    const copy = block && instance.world.pick(instance.copiesOf(block));
    if (!copy) return;
    const inner = instance.enter(copy);
    if (inner) visit(inner, instance.world.pick(blocksOf(inner.module)));
    else finderOf(block)?.(found, copy, manifests);
  }

  const { inputs, unclaimed } = assignVarFiles(varFiles, modules.listed, roots);
  for (const root of unique([...roots, ...inputs.keys()])) {
    const own = inputs.get(root) ?? noInputs();
    for (const block of blocksOf(root)) {
      try {
        explore((world) => {
          visit(new Instance(world, modules, root, { varFiles: new VarFileChoice(own, world) }), block);
        });
      } catch (error) {
        if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
        const address = block.labels.join('.');
        found.gap(siteOf({ block, address }), `${address} has too many combinations or levels to evaluate`);
      }
    }
  }
  for (const [name, expr] of unclaimed) {
    if (
      !VERSION_NAME.test(name) ||
      expr.type !== 'value' ||
      expr.value.type !== 'text' ||
      !looksLikeKubernetes(expr.value)
    )
      continue;
    found.gap(
      { at: expr.value.at, address: name, resource: 'cluster' },
      `no module among these files declares the variable ${name}`,
    );
  }
}
