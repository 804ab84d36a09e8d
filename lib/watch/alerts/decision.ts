import { createHash } from 'node:crypto';
import type { Config } from '../../config/config';
import type { Alert, AlertBase } from '../../model/alert';
import { truncate } from '../../text/prose';

const LONGEST_NAME = 400;

/** What a rule decides: the state to store, and the alerts to store and send with it. */
export interface Decision<State> {
  readonly state: State;
  readonly alerts: readonly Alert[];
}

export interface AlertContext {
  readonly config: Config;
  /** The account in which patchwatch is deployed. */
  readonly account: string;
  readonly now: Date;
}

export function fingerprint(...parts: readonly (string | number)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}

/** The fields that all alerts share. `identity` tells this alert from every other one on its route. */
export function envelope(
  { config, account, now }: AlertContext,
  route: string,
  identity: readonly (string | number)[],
): Omit<AlertBase, 'severity' | 'title'> {
  return {
    schemaVersion: 1,
    id: fingerprint(account, route, ...identity),
    createdAt: now.toISOString(),
    account,
    accountName: config.accountName && truncate(config.accountName, LONGEST_NAME),
    accountNames: config.accounts && {},
    route,
  };
}
