/** Kubernetes versions. A build says what it is; a number alone needs a key that says so. */
import { fileType } from '../file-types';
import type { PinKind } from '../result';
import { sliceOf } from '../value';
import { isDistribution, minorOf, PLATFORMS } from '../versions';
import {
  namesCluster,
  namesOtherSoftware,
  namesVersion,
  platformOf,
  platformsIn,
  STAGES,
  wordsOf,
} from '../vocabulary';
import { standsAlone, wordsAround, type Shape, type Verdict } from './shape';
import { nameIn, type Spot } from './spots';

export const NO_PLATFORM = 'nothing says on which platform this Kubernetes version runs';

function resourceOf(spot: Spot): { resource: string } {
  const words = [spot.key, nameIn(spot.scopes[0] ?? '')].map(wordsOf).join(' ');
  return { resource: /\b(node\w*|pools?|workers?|orchestrator)\b/.test(words) ? 'nodegroup/*' : 'cluster' };
}

const CI_FILE = /(^|\/)\.(github|gitlab-ci|circleci)/;
const DEPLOYS =
  /eksctl|(create|update)-(cluster|nodegroup)|(aks|clusters) (create|upgrade)|terraform|tofu|terragrunt|cdk deploy|pulumi|cloudformation|ansible/g;

/** A cluster that a CI job starts for itself. */
function isForTests({ page, literal }: Spot): boolean {
  return (
    CI_FILE.test(literal.at.file) && page.matches(/action-k3s|setup-k3[sd]|k3d|k3s-action|actions-k3s/g).length > 0
  );
}

function build(kind: PinKind, pattern: RegExp): Shape {
  const { name = '' } = PLATFORMS[kind] ?? {};
  return {
    pattern,
    kinds: [kind],
    judge(spot) {
      if (
        isForTests(spot) ||
        namesOtherSoftware(spot.key) ||
        /^\W*rancher\/k3s:$/.test(spot.before.replace(/.*\s/, ''))
      )
        return undefined;
      if (standsAlone(spot) && !spot.literal.text.includes('%')) return { kind };
      // Google tags its own container images in this way.
      return kind === 'gke-version'
        ? undefined
        : { doubt: `this version of ${name} may not be the one that a cluster runs` };
    },
    describe: (spot) => (kind === 'gke-version' ? resourceOf(spot) : {}),
  };
}

/** These only wrap the arguments of whatever lies around them. */
const WRAPPER =
  /^(spec|for provider|init provider|properties|metadata|props|inputs|vars|args|values|default|with|parameters|config)$/;
const MANAGED_KIND =
  /\beks\.(aws|services)\.|AWSManaged|::EKS::|eksctl\.io|container\.(gcp|cnrm)\.|containerservice\.azure|(Azure|GCP)Managed/;

/** What the manifest around a spot says that it is. */
function kindAround({ page, literal }: Spot): string {
  const above = page.linesFrom(literal.at.line, -1, 60);
  const start = above.findIndex((line) => /^\W*(apiVersion|Type)\W*:/.test(line));
  return start < 0
    ? ''
    : above
        .slice(Math.max(0, start - 1), start + 2)
        .filter((line) => /^\W*(apiVersion|Type|kind)\b/.test(line))
        .join(' ');
}

/** What says that a plain `version` is a cluster's, if anything does. */
function ownerOf(spot: Spot): string | undefined {
  const { lead, key } = spot;
  const scopes = spot.scopes.filter((one) => nameIn(one) !== key);
  if (/eksctl (create|upgrade) |aws eks (create|update)-/.test(lead + (scopes[0] ?? ''))) return 'eksctl';
  const scope = scopes.find((one) => !WRAPPER.test(wordsOf(nameIn(one))));
  const manifest = scope === scopes[0] ? '' : kindAround(spot);
  const kind = /(?:kind\W*|::)(\w+)\W*(?: |$)/.exec(manifest)?.[1] ?? '';
  const isOfClusters =
    /(Cluster|ClusterConfig|ControlPlane|Node\w*|Machine(Pool|Deployment)|EKS|GKE|AKS)(Claim)?$/.test(kind);
  // A chart cannot install an eksctl file, which is no Kubernetes resource.
  if (spot.page.isChartTemplate && manifest.includes('eksctl.io')) return undefined;
  const isKubernetes = manifest.includes('cluster.x-k8s.io') || /K8s|Kube|^(X|Composite)Cluster/.test(kind);
  if (isOfClusters && (MANAGED_KIND.test(manifest) || isKubernetes || platformOf(kind))) return manifest;
  if (scope === undefined || /^\s*(module|provider|terraform)\b(?!:)/.test(scope)) return undefined;
  return namesCluster(nameIn(scope)) ? scope : undefined;
}

/** In a file about clusters, a plain `version` that is a recent minor is theirs unless something else claims it. */
function mayBeOfCluster(spot: Spot): boolean {
  const { literal, page, siblings } = spot;
  const names = spot.scopes.map(nameIn).filter((name) => name !== spot.key && !WRAPPER.test(wordsOf(name)));
  const isAtTop =
    /cluster|eks|gke|aks/i.test(literal.at.file) &&
    names.every((name) => STAGES.some((stage) => stage.test(wordsOf(name))));
  const claimed =
    /\b(module|provider|terraform|chart|helm|image|dependencies|addons?|plugins?|uses|with|engine|packages?|tools?)\b/;
  return (
    /^v?1\.[2-4]\d$/.test(literal.text) &&
    !claimed.test(wordsAround(spot)) &&
    !siblings.some((line) => /^\W*(chart|source|repo\w*|image)\b/.test(line)) &&
    (isAtTop || names.some(namesCluster) || siblings.some((line) => /kubernetes|cluster/i.test(line))) &&
    page.platform !== undefined
  );
}

/** A file that fetches or runs these names a version for them. */
const TOOLS =
  /dl\.k8s\.io|kubernetes-release|amazon-eks[./]\S*(kubectl|bin)|setup-kubectl|kindest\/|kind-action|setup-kind|kind create|minikube|k3d|envtest|kubeconform|kubeval|pluto/g;

function judgeNumber(spot: Spot): Verdict {
  const { key, scopes, before, after, literal, page } = spot;
  const isValue = /([:=(,[|?]|:-|\bor|--[\w-]+|^\s*(ENV|ARG) \w+)\s*\\?["']?$/.test(before);
  const isListed = /^\W*,\W*v?1\.\d\d/.test(after) || /1\.\d\d[\d.]*\W*,\W*$/.test(before);
  if (!isValue || isListed || isForTests(spot) || !standsAlone(spot) || /^kubeVersion$|^kube-version$/.test(key))
    return undefined;

  const words = wordsOf(key);
  const outer = scopes.map(nameIn).filter((name) => name !== key && name !== 'default');
  const isStage = STAGES.some((stage) => stage.test(words)) && !words.includes('version');
  const name = isStage ? (outer[0] ?? '').replace(/s$/, '') : key;
  const isPlain = /^(desired |target )?version$/.test(words);
  const owner = isPlain && !page.isRough ? ownerOf(spot) : undefined;
  const isPlatform =
    /^(kubernetes|k8s|eks|gke|aks)$/.test(words) && !/dependenc|provider|chart|tool/.test(wordsAround(spot));
  if (isPlain && !owner && !page.isRough && !page.isChartTemplate) {
    const kind = page.platform;
    const isDescribed = spot.siblings.some((line) =>
      /^\W*description\W.*(kubernetes|k8s|eks|gke|aks|cluster) version/i.test(line),
    );
    if (!isDescribed && !mayBeOfCluster(spot)) return undefined;
    return kind && isDescribed ? { kind } : { doubt: "this may be a cluster's Kubernetes version" };
  }
  if (!(namesVersion(name) || isPlatform || owner) || (!owner && namesOtherSoftware(outer[0] ?? ''))) return undefined;
  if (page.matches(TOOLS).length > 0 && !platformOf(name) && !/cluster/i.test(name) && !owner) return undefined;

  const stated = platformOf(name, owner ?? '', ...scopes);
  const kind = stated ?? (platformsIn(kindAround(spot)).length > 0 ? platformOf(kindAround(spot)) : page.platform);
  const isUnclaimed = fileType(literal.at.file) === 'variables' && !page.isRough;
  if (!kind) return { doubt: isUnclaimed ? `no module among these files is shown to take ${key}` : NO_PLATFORM };
  // Cluster API and others write an EKS version with a patch, which EKS is never given.
  const fits =
    PLATFORMS[kind]?.format.test(literal.text) === true ||
    (isDistribution(kind) && platformOf(name) === kind) ||
    (kind === 'eks-version' && stated !== undefined);
  if (fits && CI_FILE.test(literal.at.file) && (outer.includes('matrix') || page.matches(DEPLOYS).length === 0))
    return { doubt: 'this CI job may only test or look things up with this version' };
  return fits ? { kind } : { doubt: NO_PLATFORM };
}

const NUMBER: Shape = {
  pattern: /(?<![\w.+@]|\w-)v?1\.[1-4]\d(\.\d+|\.(?=["']))?(?![\w+~*-]|\.\w)/g,
  kinds: ['eks-version', 'gke-version', 'aks-version', 'k3s-version', 'rke2-version'],
  judge: judgeNumber,
  describe(spot, kind) {
    const { literal } = spot;
    const [minor = '', from] = [minorOf(literal.text), literal.text.startsWith('v') ? 1 : 0];
    if (kind !== 'eks-version' || minor === literal.text) return resourceOf(spot);
    // Its patch would have to change with its minor, so it is not edited.
    const start = literal.text.length === from + minor.length ? (literal.start ?? 0) + from : undefined;
    return { ...resourceOf(spot), literal: { ...sliceOf(literal, from, from + minor.length), start } };
  },
};

const CDK: Shape = {
  pattern:
    /(?<=KubernetesVersion[._])V1_\d\d\b|(?<=KubernetesVersion[._][oO]f\((?:jsii\.String\()?["'])1\.\d\d(?=["'])/g,
  kinds: ['eks-version'],
  judge({ before, after, page }) {
    const rest = before.replace(/[\w.]*KubernetesVersion.*/, '');
    if (/([=!]=|\bcase|\bis)\s*$/.test(rest) || /^\W{0,3}(\.\w+)?\s*([=!]=|[\]:])/.test(after)) return undefined;
    // Three or more in one file are a table of what the code supports.
    const isTable = page.matches(/KubernetesVersion[._]V1_\d\d/g).length > 2;
    return isTable && !/(version\w*["']?\s*[:=(]|\?\?|\|\|)\s*$/i.test(rest) ? undefined : { kind: 'eks-version' };
  },
  describe: ({ literal }) => ({
    literal: {
      ...literal,
      text: literal.text.replace('V1_', '1.'),
      start: undefined,
      unproved: 'a CDK version goes with its kubectl layer and its version of aws-cdk-lib, so change them by hand',
    },
  }),
};

/** The Kubernetes version in the name of a parameter that gives the newest image. */
const PARAMETER: Shape = {
  pattern: /(?<=\/optimized-ami\/|\/bottlerocket\/aws-k8s-|\/ubuntu\/eks(?:-pro)?\/[\d.]{5}\/)1\.\d\d(?!\d)/g,
  kinds: ['eks-version'],
  tied: true,
  judge({ before, after }) {
    if (after.includes('amazon-eks-')) return undefined;
    return /get-parameter|--names? /.test(before)
      ? { doubt: 'this asks for the images of one Kubernetes version, which no nodes may run' }
      : { kind: 'eks-version' };
  },
  describe: () => ({ resource: 'image/*' }),
};

export const VERSION_SHAPES: readonly Shape[] = [
  build('k3s-version', /(?<![\w.])v?1\.\d\d\.\d+(-rc\d+)?([+~-]|%2B)k3s\d+/g),
  build('rke2-version', /(?<![\w.])v?1\.\d\d\.\d+(-rc\d+)?([+~-]|%2B)rke2r\d+/g),
  build('gke-version', /(?<![\w.])1\.\d\d\.\d+-gke\.\d+/g),
  CDK,
  PARAMETER,
  NUMBER,
];
