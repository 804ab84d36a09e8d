import { failureOf } from '../../aws/failures';
import type { RegionApi, Session } from '../../aws/session';
import { messageOf } from '../../model/errors';
import { failure, type Failure, type Listing, type Read } from '../../model/read';
import { DAY, HOUR, MINUTE } from '../../model/time';
import { plural } from '../../text/prose';
import { shellCommand } from '../../text/shell';
import type { Deployment } from '../deployment';
import type { DiagnosisItem, ProbeResult } from '../result';

/** One look at a deployment. Whatever it throws makes it unchecked, and touches no other. */
export interface Probe extends Pick<DiagnosisItem, 'check' | 'subject' | 'routeType'> {
  run(): ProbeResult | ProbeResult[] | Promise<ProbeResult | ProbeResult[]>;
}

export interface LiveDeployment extends Deployment {
  readonly session: Session;
  /** To the stack's own region. */
  readonly home: RegionApi;
  readonly profile?: string;
}

class NotRead extends Error {
  constructor(readonly failure: Failure) {
    super(failure.reason);
  }
}

export function need<T>(read: Read<T>): T {
  if (!read.ok) throw new NotRead(read);
  return read.value;
}

export function needAll<T>({ items, failure }: Listing<T>): readonly T[] {
  if (failure) throw new NotRead(failure);
  return items;
}

/** For the pipeline's own clients, which throw. An error that is not AWS's keeps its message. */
export function calling<T>(action: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    const failure = failureOf(action, error);
    throw failure.kind === 'other' && failure.code === 'Error' ? error : new NotRead(failure);
  });
}

export function passed(summary: string): ProbeResult {
  return { status: 'ok', summary };
}

export function ago(moment: string | number): string {
  const age = Date.now() - new Date(moment).getTime();
  if (age < MINUTE) return 'under a minute ago';
  const [unit, name] = age >= 2 * DAY ? [DAY, 'day'] : age >= 2 * HOUR ? [HOUR, 'hour'] : [MINUTE, 'minute'];
  return `${plural(Math.floor(age / unit), name)} ago`;
}

export function awsCommand({ profile, region: home }: LiveDeployment, words: readonly string[], region = home): string {
  return shellCommand(['aws', ...words, '--region', region, ...(profile === undefined ? [] : ['--profile', profile])]);
}

export const RECREATE =
  'A deploy does not restore what was deleted by hand. Redrive any dead letters and replay any failed events, then ' +
  'destroy the stack and deploy it again, with recordBucket set to carry on the record.';

export function resultOfError(error: unknown): ProbeResult {
  const { kind, reason, code = '' } = error instanceof NotRead ? error.failure : failure('other', messageOf(error));
  if (kind === 'absent' || /^(NotFound|QueueDoesNotExist)/.test(code)) {
    return { status: 'critical', summary: `It no longer exists: ${reason}.`, fix: RECREATE };
  }
  const fix =
    kind === 'denied' ? 'Allow that action to your own credentials: docs/doctor.md lists them all.' : 'Run this again.';
  return { status: 'unchecked', summary: `${reason.replace(/\.$/, '')}.`, fix };
}

/** Side by side, with the results in the order given. */
export async function runProbes(probes: readonly Probe[]): Promise<DiagnosisItem[]> {
  const items = probes.map(async (probe) => {
    const results = await (async () => probe.run())().catch(resultOfError);
    const { check, subject, routeType } = probe;
    return [results].flat().map((result): DiagnosisItem => ({ check, subject, routeType, ...result }));
  });
  return (await Promise.all(items)).flat();
}
