import { posix } from 'node:path';
import { groupBy } from '../../../model/collections';
import type { Found } from '../../found';
import { nearest } from '../../nearness';
import { tagOf } from '../../versions';
import type { UpgradePlan } from './plan';

/** From near to far. Plans that lie further apart are taken for those of different clusters. */
const NEIGHBOURHOODS: readonly ((file: string) => string)[] = [
  (file) => file,
  (file) => posix.dirname(file),
  (file) => posix.join(file, '../..'),
];

function checkPair(found: Found, agent: UpgradePlan, server: UpgradePlan): void {
  const { site, target, waitsFor } = agent;
  if (waitsFor && server.name !== undefined && waitsFor.text !== server.name) {
    const summary = `${site.address} waits for a Plan named ${waitsFor.text}, but the server Plan is ${server.name}`;
    const fix = `Set the prepare step's args to [prepare, ${server.name}].`;
    found.finding(site, { check: 'plan-no-prepare', severity: 'warning', summary, fix }, waitsFor.at);
  }
  if (target && server.target && tagOf(target.text) !== tagOf(server.target.text)) {
    const summary = `${site.address} has ${target.text}, but ${server.site.address} has ${server.target.text}`;
    const fix = "Give both the same version. The prepare step waits until the servers run the agents' version.";
    found.finding(site, { check: 'plan-version-mismatch', severity: 'warning', summary, fix }, target.at);
  }
  for (const [plan, other] of [
    [agent, server],
    [server, agent],
  ] as const) {
    if (!plan.target || (other.target && other.pinned)) continue;
    const reason = `it must move with ${other.site.address}, which has no version that can be edited`;
    found.blockers.push({ literal: plan.target, reason, patches: true });
  }
}

/** Records the versions of Plans, each agent's tied to its server's. */
export function findInPlans(found: Found, plans: readonly UpgradePlan[]): void {
  const servers = plans.filter(({ role }) => role === 'server');
  const nearby = NEIGHBOURHOODS.map((keyOf) => ({
    keyOf,
    groups: groupBy(servers, ({ site }) => keyOf(site.at.file)),
  }));

  function serversOf({ distribution, site, waitsFor }: UpgradePlan): UpgradePlan[] {
    for (const [distance, { keyOf, groups }] of nearby.entries()) {
      const near = (groups.get(keyOf(site.at.file)) ?? []).filter((other) => other.distribution === distribution);
      if (distance === 2 && near.length > 1) break;
      const named = near.filter(({ name }) => name === waitsFor?.text);
      if (named.length > 0) return named;
      if (near.length > 0 && distance < 2) return near;
    }
    return [];
  }

  for (const plan of plans) {
    const { distribution, site, role, target, pinned } = plan;
    const partners = role === 'agent' ? serversOf(plan) : [];
    // Among several, as environments give, its own is the one that is built with it, or else written beside it.
    const builtWith = partners.filter((other) => other.site.route?.paths.join() === site.route?.paths.join());
    const [server] = nearest(
      builtWith.length > 0 ? builtWith : partners,
      (other) => other.target?.at.file ?? '',
      target?.at.file ?? '',
    );
    if (server) checkPair(found, plan, server);
    if (target && pinned)
      found.pin(distribution.kind, target, site, { follows: server?.pinned ? server.target : undefined });
    if (role === 'agent' && !plan.prepares && !plan.partial) {
      found.finding(site, {
        check: 'plan-no-prepare',
        severity: 'warning',
        summary: `${site.address} has no prepare step, so agents can be upgraded before the servers`,
        fix: `Add prepare: { image: rancher/${distribution.name}-upgrade, args: [prepare, ${server?.name ?? 'SERVER-PLAN'}] }.`,
      });
    }
  }
}
