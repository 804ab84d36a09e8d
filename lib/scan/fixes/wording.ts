/** Puts a fix into words. */
import type { Config } from '../../config/config';
import type { Finding } from '../../model/finding';
import type { Fix, Prerequisite } from '../../model/fix';
import { someOf, truncate } from '../../text/prose';
import { aroundDeletedTemplate, unblockUpdate } from './blockers';
import { drainCommand, updateAddonCommand, upgradeClusterCommand } from './commands';
import { throughOwner } from './owners';
import { POOL_WORDING } from './pool-wording';

/** Advice, a command, or advice that ends in a command. */
export type FixText = string | { readonly command: string; readonly leadIn?: string };

type FixStyle = Config['fixStyle'];

export type Wording = {
  readonly [A in Fix['action']]: (fix: Fix & { readonly action: A }, style: FixStyle) => FixText;
};

function clauseOf(prerequisite: Prerequisite, version: string): string {
  switch (prerequisite.action) {
    case 'replace-os':
      return `move ${someOf(prerequisite.resources)} off Amazon Linux 2`;
    case 'upgrade-nodes':
      return `bring ${someOf(prerequisite.resources)} up to ${version}`;
    case 'confirm-node-versions':
      return `check that every node runs ${version}`;
    case 'clear-insights':
      return 'clear the upgrade insights';
  }
}

const WORDING: Wording = {
  ...POOL_WORDING,
  'unblock-update': unblockUpdate,

  'upgrade-cluster': ({ target, from, to, first }, style) => {
    const clauses = first.map((prerequisite) => clauseOf(prerequisite, from)).join(', and ');
    const leadIn = first.length > 0 ? `First ${clauses}. Then` : undefined;
    const owned = throughOwner(target, {
      cloudformation: `set the cluster's Version to ${to}`,
      'cluster-api': `set spec.version of its AWSManagedControlPlane to v${to}`,
    });
    if (owned) return first.length > 0 ? `First ${clauses}. ${owned}` : owned;
    if (style === 'cli') return { leadIn, command: upgradeClusterCommand(target, to) };
    return `${leadIn ? `${leadIn} set` : 'Set'} the cluster's version to ${to}, and apply.`;
  },

  'update-addon': ({ target, to, roleArn }, style) =>
    throughOwner(target, {
      cloudformation: `set the add-on's AddonVersion to ${to}, with ResolveConflicts set to PRESERVE`,
      'cluster-api': `set its version to ${to} under spec.addons of the AWSManagedControlPlane, with conflictResolution set to preserve`,
    }) ??
    (style === 'iac'
      ? `Pin the add-on's version to ${to}, with conflicts on update set to PRESERVE, and apply.`
      : { command: updateAddonCommand(target, to, roleArn) }),

  'catch-up-control-plane': ({ to }) =>
    `Upgrade the control plane to ${to}, or move the workloads to nodes on its version.`,
  'follow-insight': ({ recommendation = '' }) =>
    truncate(recommendation, 600) || 'Follow the advice under Upgrade insights in the console.',
  'check-drain': ({ target }) => ({ command: drainCommand(target) }),
  'mend-update': ({ target }) => ({
    leadIn: 'Mend what EKS reports. Before you update again,',
    command: drainCommand(target),
  }),
  'free-auto-node': ({ target }) => ({
    leadIn:
      "Look at the NodePool's expireAfter and budgets, and ask AWS Support if they do not explain it. To see which pods hold its nodes,",
    command: drainCommand(target),
  }),
  'mend-nodegroup': () => 'Mend what EKS reports before you update the group, or the update may fail.',
  'mend-addon': () => "Mend what EKS reports. The events of the add-on's pods usually say more.",
  'resolve-addon-conflict': () =>
    "Move your changes into the add-on's configuration values, or update with PRESERVE. OVERWRITE would discard them.",
  'read-release-notes': () =>
    'Read the release notes. If the release was recalled, update as soon as a newer one is recommended.',
};

/** The fields in which a finding states its fix. */
export function wordFix(fix: Fix, style: FixStyle): Pick<Finding, 'fix' | 'fixKind' | 'fixParts'> {
  // TypeScript cannot see that the entry and the fix have the same action.
  const word = WORDING[fix.action] as (fix: Fix, style: FixStyle) => FixText;
  const text = aroundDeletedTemplate(fix, (one) => word(one, style));
  if (typeof text === 'string') return { fix: text, fixKind: 'advice', fixParts: null };
  const { leadIn, command } = text;
  if (leadIn === undefined) return { fix: command, fixKind: 'command' };
  return { fix: `${leadIn} run: ${command}`, fixKind: 'advice', fixParts: { leadIn, command } };
}
