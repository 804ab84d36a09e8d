/** What every part of a message goes by: the medium, and whether things are named with their account. */
import type { AlertBase } from '../../../model/alert';
import { groupBy } from '../../../model/collections';
import { accountLabel } from '../../../text/accounts';
import { shellCommand } from '../../../text/shell';
import { inlineCommand, joined, line, literal, type Line, type Span } from './lines';
import type { Medium } from './medium';

export interface View extends Medium, Pick<AlertBase, 'account' | 'accountName' | 'accountNames'> {}

/** Nothing, in a deployment that watches its own account alone. */
export function accountIn({ account, accountName, accountNames }: View, id: string): string | undefined {
  if (!accountNames) return undefined;
  const name = accountNames[id] ?? (id === account ? accountName : undefined);
  return accountLabel(literal(id, 20), name && literal(name, 60));
}

/** ` in acme-prod (111122223333)`, or nothing. */
export function inAccount(view: View, id: string): string {
  const account = accountIn(view, id);
  return account === undefined ? '' : ` in ${account}`;
}

/** The scan of one account. Without the flag, the `accounts` of the reader's settings would decide what is read. */
export function scanOf({ accountNames }: View, account: string, ...options: readonly string[]): string {
  return shellCommand(['patchwatch', 'scan', ...(accountNames ? ['--account', account] : []), ...options]);
}

/** A `patchwatch` command about the whole fleet. It runs in the deployment's account, which may list the others. */
export function fleetCommand(view: View, words: string): Line {
  const command = inlineCommand(`patchwatch ${words}${view.accountNames ? ' --account all' : ''}`);
  return line`${command}${inAccount(view, view.account)}`;
}

export interface Place {
  readonly account: string;
  readonly name: Span;
}

/** The first few of `count` places. Those of one account stand together, before its name. */
export function placeList(view: View, places: readonly Place[], most: number, count: number): Line {
  const shown = places.slice(0, most);
  const accounts = [...groupBy(shown, ({ account }) => inAccount(view, account))].map(([account, same]) => {
    const names = same.map(({ name }) => name);
    return line`${joined(', ', names)}${account}`;
  });
  const more = count > shown.length && `${view.accountNames ? ',' : ''} and ${count - shown.length} more`;
  return line`${joined('; ', accounts)}${more}`;
}
