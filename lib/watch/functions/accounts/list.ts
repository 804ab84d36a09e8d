/** The first step of a run: which accounts to scan, and on what terms. */
import { randomUUID } from 'node:crypto';
import type { Context } from 'aws-lambda';
import { readFlawData } from '../../../cve/read';
import { uniqueBy } from '../../../model/collections';
import { MOST_ACCOUNTS, TOO_MANY_ACCOUNTS, tooManyAccounts } from '../../../model/deployment';
import { messageOf, UserError } from '../../../model/errors';
import { MINUTE } from '../../../model/time';
import type { AccountList, NamedAccount } from '../../../scan/accounts/choose';
import { listAccounts } from '../../../scan/accounts/list';
import { chooseChecks } from '../../../scan/checks';
import { invokedIn, log } from '../../environment';
import { planOf, termsOf } from '../../store/runs';
import type { Runtime } from '../runtime';
import { settingsDigest } from '../scan-once';

/** The table's key for the accounts of the last whole listing. */
const KNOWN_KEY = 'accounts';
const LIST_WITHIN = 5 * MINUTE;
const WARM_WITHIN = 2 * MINUTE;

/** Between them, these need every feed that is read whole. Which minor they name makes no difference to that. */
const WARMING_LINES = ['AL2023_x86_64_NVIDIA', 'BOTTLEROCKET_x86_64'].map((amiType) => ({
  amiType,
  kubernetesVersion: '',
  needed: [],
}));

class TooManyAccounts extends UserError {
  override readonly name = TOO_MANY_ACCOUNTS;
}

/** While AWS Organizations fails, the accounts that it last listed are still scanned, and keep their names. */
async function withLastKnown({ table, config }: Runtime, list: AccountList): Promise<AccountList> {
  const stored = await table.read<readonly NamedAccount[]>(KNOWN_KEY);
  const known = (stored?.value ?? []).filter(({ id }) => !config.excludeAccounts.includes(id));
  const names = new Map(known.map(({ id, name }) => [id, name]));
  const accounts = uniqueBy([...list.accounts, ...(list.gap ? known : [])], ({ id }) => id)
    .map(({ id, name = names.get(id) }) => ({ id, name }))
    .sort((a, b) => a.id.localeCompare(b.id));
  if (accounts.length > MOST_ACCOUNTS) throw new TooManyAccounts(tooManyAccounts(accounts.length));
  // When an overlapping run wrote first, its listing serves as well.
  if (!list.gap && JSON.stringify(accounts) !== JSON.stringify(stored?.value)) {
    await table.write(KNOWN_KEY, accounts, stored?.revision);
  }
  return { ...list, accounts };
}

/** Fetches the large feeds once, so that each account's scan finds them in the cache. Never throws. */
async function warmFeeds({ config, feeds }: Runtime): Promise<void> {
  if (!chooseChecks(config.checks).some(({ needs }) => needs.includes('flaws'))) return;
  try {
    await readFlawData(feeds(AbortSignal.timeout(WARM_WITHIN)), config.feeds, WARMING_LINES);
  } catch (error) {
    log.warn('Could not warm the cache of the feeds', { reason: messageOf(error) });
  }
}

export async function listStep(
  runtime: Runtime,
  source: string | undefined,
  context: Context,
): Promise<{ run: string; accounts: string[] }> {
  const startedAt = new Date().toISOString();
  const { config } = await runtime.withSnoozes();
  const { account: caller, region } = invokedIn(context);
  const { accounts = [], regions = [region], snoozes } = config;
  const signal = AbortSignal.timeout(LIST_WITHIN);
  const list = await withLastKnown(runtime, await listAccounts({ ...config, accounts, regions, caller, signal }));
  await warmFeeds(runtime);

  const run = `${startedAt.replaceAll(':', '-')}-${randomUUID().slice(0, 8)}`;
  await termsOf(run).write({ startedAt, snoozes });
  await planOf(run).write({ startedAt, snoozes, list, source, settings: settingsDigest(config) });
  log.info('Listed the accounts', { run, accounts: list.accounts.length, whole: !list.gap });
  return { run, accounts: list.accounts.map(({ id }) => id) };
}
