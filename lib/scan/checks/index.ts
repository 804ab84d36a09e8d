import { UserError } from '../../model/errors';
import { addonBehind } from './addon-behind';
import { addonHealth } from './addon-health';
import { amiAge } from './ami-age';
import { amiAhead } from './ami-ahead';
import { amiBehind } from './ami-behind';
import { amiEndOfLife } from './ami-end-of-life';
import { amiVulnerable } from './ami-vulnerable';
import { autoModeAge } from './auto-mode-age';
import type { Check } from './check';
import { insight } from './insight';
import { nodegroupHealth } from './nodegroup-health';
import { nodegroupUpdateFailed } from './nodegroup-update-failed';
import { sshAccess } from './ssh-access';
import { updateBlocked } from './update-blocked';
import { versionSkew } from './version-skew';
import { versionSupport } from './version-support';

export const CHECKS: readonly Check[] = [
  amiBehind,
  amiVulnerable,
  amiAhead,
  amiEndOfLife,
  amiAge,
  autoModeAge,
  nodegroupHealth,
  nodegroupUpdateFailed,
  updateBlocked,
  versionSupport,
  versionSkew,
  addonBehind,
  addonHealth,
  insight,
  sshAccess,
];

export const CHECK_IDS: readonly string[] = CHECKS.map(({ id }) => id);

const BY_ID = new Map(CHECKS.map((check) => [check.id, check]));

/** The check behind a finding or an unchecked item. Nothing for one that a later version of patchwatch has added. */
export function checkOf({ check = '' }: { readonly check?: string }): Check | undefined {
  return BY_ID.get(check);
}

export function isAmiFinding(item: { readonly check?: string }): boolean {
  return checkOf(item)?.kind === 'ami';
}

export function chooseChecks(ids: readonly string[] = CHECK_IDS): Check[] {
  const unknown = ids.find((id) => !CHECK_IDS.includes(id));
  if (unknown !== undefined || ids.length === 0) {
    const problem = unknown === undefined ? 'No check was chosen' : `There is no check "${unknown}"`;
    throw new UserError(`${problem}. Choose from ${CHECK_IDS.join(', ')}.`);
  }
  return CHECKS.filter(({ id }) => ids.includes(id));
}
