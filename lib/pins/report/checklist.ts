/** What a reviewer should know about each kind of bump. The text is Markdown. */
import { unique } from '../../model/collections';
import type { Bump, PinKind } from '../result';

const isKarpenter = ({ value }: Bump): boolean => value.includes('@');

const EFFECTS: Readonly<Record<PinKind, string>> = {
  'eks-version': 'The control plane is upgraded in place, and the node groups that follow this version are replaced',
  'eks-ami-release': 'Every node is drained and replaced',
  'ami-id': 'Managed and Karpenter nodes are drained and replaced; self-managed ones only by an instance refresh',
  'ami-name': 'Managed and Karpenter nodes are drained and replaced; self-managed ones only by an instance refresh',
  'eks-addon': "The add-on's pods are replaced",
  'k3s-version': 'k3s restarts on every selected node, servers first; no node is replaced',
  'rke2-version': 'RKE2 restarts on every selected node, servers first; no node is replaced',
  'gke-version': 'A control plane is upgraded in place, and the nodes of a pool are drained and recreated',
  'aks-version': 'A control plane is upgraded in place, and the nodes of a pool are drained and reimaged',
};

export function effectOf(bump: Bump): string {
  return isKarpenter(bump) ? 'Karpenter replaces the drifted nodes, within its disruption budgets' : EFFECTS[bump.kind];
}

type Applies = (bump: Bump) => boolean;

const of =
  (...kinds: PinKind[]): Applies =>
  ({ kind }) =>
    kinds.includes(kind);
const minorOf =
  (...kinds: PinKind[]): Applies =>
  (bump) =>
    bump.minor && of(...kinds)(bump);
const anyMinor = minorOf('eks-version', 'k3s-version', 'rke2-version', 'gke-version', 'aks-version');
const nodes: Applies = ({ kind }) => kind !== 'eks-addon';
const byPlan = of('k3s-version', 'rke2-version');

function drainCommand(bump: Bump): string {
  if (byPlan(bump)) return 'patchwatch drain --by suc';
  if (isKarpenter(bump)) return 'patchwatch drain --by karpenter';
  return of('gke-version', 'aks-version')(bump) ? 'patchwatch drain --by kubectl' : 'patchwatch drain';
}

type Step = readonly [Applies, string | ((bump: Bump) => string)];

const BEFORE: readonly Step[] = [
  [anyMinor, 'Confirm that the cluster already runs the old minor: none may be skipped.'],
  [
    anyMinor,
    'Check manifests and charts for [API removals](https://kubernetes.io/docs/reference/using-api/deprecation-guide/).',
  ],
  [minorOf('eks-version'), 'Clear the upgrade insights: `patchwatch scan --checks insight`.'],
  [
    nodes,
    'Look in the release notes for a new containerd, and check any containerd or registry configuration of your own against it.',
  ],
  [nodes, (bump) => `Run \`${drainCommand(bump)}\`, and clear what would block a drain.`],
  [
    nodes,
    'Check that every replicated volume has a healthy replica on another node, and that no data lives only on a local disk.',
  ],
  [
    of('k3s-version'),
    'Back up the datastore and the server token: `k3s etcd-snapshot save` for etcd, or a copy of the SQLite or external database.',
  ],
  [of('rke2-version'), 'Back up etcd and the server token: `rke2 etcd-snapshot save`.'],
  [byPlan, 'Make sure that GitOps sync will not prune or revert the upgrade Jobs, or change the Plans while they run.'],
  [
    of('gke-version'),
    "Confirm that the version is offered in the cluster's location and release channel: `gcloud container get-server-config`.",
  ],
  [of('aks-version'), 'Confirm that the version is offered to the cluster: `az aks get-upgrades`.'],
  [
    of('eks-addon'),
    "Set conflicts on update to `PRESERVE`, and check the add-on's configuration values against the new schema.",
  ],
];

const AFTER: readonly Step[] = [
  [nodes, 'Every node is Ready, uncordoned and on the new version: `kubectl get nodes -o wide`.'],
  [byPlan, 'The upgrade Jobs have completed: `kubectl -n system-upgrade get plans,jobs`.'],
  [() => true, 'No pod is left Pending or crashing, and volumes and ingress are healthy: `kubectl get pods -A`.'],
  [
    of('eks-version', 'eks-ami-release', 'ami-id', 'ami-name', 'eks-addon'),
    '`patchwatch scan` no longer reports these resources.',
  ],
];

export function checklistOf(bumps: readonly Bump[]): { before: string[]; after: string[] } {
  const pick = (steps: readonly Step[]): string[] =>
    unique(
      steps.flatMap(([applies, text]) =>
        bumps.filter(applies).map((bump) => (typeof text === 'string' ? text : text(bump))),
      ),
    );
  return { before: pick(BEFORE), after: pick(AFTER) };
}
