import { randomBytes } from 'node:crypto';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import type { RegionApi } from '../../aws/session';
import { describeMatch } from '../../config/match';
import { oneRegionFix } from '../../config/names';
import { cannot, type Deployment } from '../../doctor/deployment';
import { unique } from '../../model/collections';
import { UserError } from '../../model/errors';
import { renderJson } from '../../text/json';
import { shellCommand } from '../../text/shell';
import { addSnooze, readSnoozes, removeSnoozes } from '../../watch/store/snoozes';
import { refuseBad } from '../refuse';
import { print, screenOf } from '../terminal';
import { withDeployment, type DeploymentFlags, type Snoozable } from './deployment';
import { readKnown } from './known';
import { countOf, matchesOf } from './matches';
import { requestedSnooze, type RequestFlags } from './request';
import { addedTable, lastScan, listTable, removedTable, stackOf } from './table';

interface SharedFlags extends DeploymentFlags {
  readonly format: 'table' | 'json';
}

export interface SnoozeFlags extends SharedFlags {
  /** The stack's. */
  readonly region?: string;
}

export interface AddFlags extends SharedFlags, RequestFlags {
  readonly force?: boolean;
}

function show({ format }: SharedFlags, { account, region, stack }: Deployment, fields: object, table: string): void {
  print(format === 'json' ? renderJson({ schemaVersion: 1, account, region, stack, ...fields }) : table);
}

async function callerOf(api: RegionApi): Promise<string> {
  const read = await api.call('sts:GetCallerIdentity', (options) =>
    api.client(STSClient).send(new GetCallerIdentityCommand({}), options),
  );
  if (!read.ok) throw cannot('tell who is adding the snooze', read, 'Check the credentials.');
  return read.value.Arn ?? read.value.UserId ?? 'unknown';
}

export async function runAdd(flags: AddFlags): Promise<void> {
  const now = new Date();
  const request = requestedSnooze(flags, now);
  await withDeployment(flags, flags.region, async (deployment) => {
    const [by, known] = await Promise.all([callerOf(deployment.home), readKnown(deployment)]);
    const matches = matchesOf(request, known, now);
    if (countOf(matches) === 0 && !flags.force) {
      const region = flags.region ? " --region matches findings, and --stack-region names the stack's region." : '';
      throw new UserError(
        `${describeMatch(request.match)} matches nothing in ${stackOf(deployment)} ${lastScan(matches)}. Nothing ` +
          `was stored.${region} Check the spelling, or add --force to snooze what has yet to appear.`,
      );
    }
    const snooze = { id: randomBytes(4).toString('hex'), ...request, by, addedAt: now.toISOString() };
    await addSnooze(deployment.table, snooze, now);
    const where = Object.entries({ '--stack': flags.stack, '--region': deployment.region, '--profile': flags.profile });
    const options = where.flatMap(([flag, value]) => (value === undefined ? [] : [flag, value]));
    const undo = shellCommand(['patchwatch', 'snooze', 'remove', snooze.id, ...options]);
    show(flags, deployment, { snooze, matches }, addedTable(screenOf(), deployment, snooze, matches, undo));
  });
}

function inStack(flags: SnoozeFlags, work: (deployment: Snoozable) => Promise<void>): Promise<void> {
  refuseBad('--region', flags.region, oneRegionFix);
  return withDeployment({ ...flags, stackRegion: flags.stackRegion ?? flags.region }, undefined, work);
}

export function runList(flags: SnoozeFlags): Promise<void> {
  return inStack(flags, async (deployment) => {
    const snoozes = await readSnoozes(deployment.table, new Date());
    show(flags, deployment, { snoozes }, listTable(screenOf(), deployment, snoozes));
  });
}

export function runRemove(ids: readonly string[], flags: SnoozeFlags): Promise<void> {
  refuseBad('An id', ids, (id) => (id.trim() === '' ? '`patchwatch snooze list` shows the ids.' : undefined));
  return inStack(flags, async (deployment) => {
    const removed = await removeSnoozes(deployment.table, unique(ids), new Date());
    show(flags, deployment, { removed }, removedTable(screenOf(), deployment, removed));
  });
}
