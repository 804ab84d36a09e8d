/** The words by which people say that a number is a Kubernetes version, and whose. */
import { PIN_KINDS, type PinKind } from './result';

/** `eksClusterVersion`, `EKS_CLUSTER_VERSION` and `--eks-cluster-version` all become `eks cluster version`. */
export function wordsOf(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, '$1$3 $2$4')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, ' ')
    .replace(/\bk8 s\b/, 'k8s')
    .replace(/\bk3 s\b/, 'k3s')
    .trim();
}

/** In the order in which a change reaches them. */
export const STAGES: readonly RegExp[] = [
  /\b(sandbox|sbox|lab|dev|devel|develop|development)\d*\b/,
  /\b(test|testing|tst|qa|integration|demo|non ?prod|non production)\d*\b/,
  /\b(stage|staging|stg|uat|pre ?prod|pre production)\d*\b/,
  /\b(prod|production|prd|live)\d*\b/,
];

const SUBJECT =
  '(kubernetes|k8s?|kube|eks|gke|aks|k3s|rke2|cluster|master|control ?plane|orchestrator|node ?(pool|group)s?)';
const PART = '( (nodes?|workers?|agents?|servers?|engine|release|minor|major))*';
const QUALIFIER = String.raw`( (default|number|override|prefix|blue|green|control plane|nodes?|node ?pool|\d+|${STAGES.map(({ source }) => source).join('|')}))*`;
const VERSION_NAME = new RegExp(
  `(^| |^initial)${SUBJECT}${PART} ?(version|ver)${QUALIFIER}$|(^| )(k3s|rke2) (channel|release|release series)$|^version (kubernetes|k8s|eks)$`,
);
const CLUSTER_NAME = new RegExp(
  `(^| )${SUBJECT}( (config|configs|configuration|settings|props|args|options|spec|defaults?))?s?$`,
);

/** Software that has versions like those of Kubernetes, or clusters of its own, and words that make a version a limit. */
const OTHER =
  /\b(kubectl|client|cli|provider|chart|module|helm|sdk|schema|envtest|kind|minikube|k3d|vcluster|kubeconform|kubeval|pluto|autoscaler|istio|vault|consul|nomad|rds|aurora|db|redis|kafka|elasticache|mongo\w*|postgres\w*|rabbitmq|flink|dataproc|emr|min(?! master)|minimum|max|maximum|supported|required|oldest|since|deprecated|removed)\b/;

/** Whether a key says that it holds a Kubernetes version. */
export function namesVersion(key: string): boolean {
  const words = wordsOf(key);
  return VERSION_NAME.test(words) && !OTHER.test(words);
}

/** Whether a key or a call stands for a cluster or its nodes, so that a plain `version` inside it is theirs. */
export function namesCluster(key: string): boolean {
  const words = wordsOf(key);
  // Code may import its library under any name.
  return CLUSTER_NAME.test(words) && !OTHER.test(words.replace(/\b(eks|gke|aks) provider\b/, ''));
}

export const namesOtherSoftware = (key: string): boolean => OTHER.test(wordsOf(key));

/** A word on its own, in any of its three spellings, or as a part of a name in camel case. */
function word(lower: string, ...more: readonly string[]): RegExp {
  const [upper, title] = [lower.toUpperCase(), lower.replace(/^./, (first) => first.toUpperCase())];
  return new RegExp(
    [`(?<![A-Za-z])${lower}(?![a-z])`, `(?<![A-Z])${upper}(?![A-Z]{2})`, `${title}(?![a-z])`, ...more].join('|'),
  );
}

const PLATFORM_NAMES = new Map([
  ['eks', word('eks', 'eksctl', 'AWSManagedControlPlane', 'XEKS')],
  [
    'gke',
    word('gke', 'google_container_', String.raw`gcloud (beta )?container|container\.(gcp|cnrm|Cluster|NodePool)`),
  ],
  ['aks', word('aks', 'azurerm_kubernetes_', 'AzureManagedControlPlane', '[Cc]ontainer[Ss]ervice')],
  ['k3s', word('k3s')],
  ['rke2', word('rke2')],
  // Distributions for which we know no calendar.
  [
    'other',
    /talos|kubeadm|kubespray|\bkops\b|openshift|\bk0s\b|microk8s|digitalocean|linode|scaleway|magnum|anywhere\.eks|eks-anywhere/i,
  ],
]);

export function platformsIn(text: string): string[] {
  return [...PLATFORM_NAMES].flatMap(([name, pattern]) => (pattern.test(text) ? name : []));
}

/** The platform of the first text that names any. One that names several leaves it open. */
export function platformOf(...texts: readonly string[]): PinKind | undefined {
  for (const text of texts) {
    const [first, second] = platformsIn(text);
    if (first) return second ? undefined : PIN_KINDS.find((kind) => kind === `${first}-version`);
  }
  return undefined;
}
