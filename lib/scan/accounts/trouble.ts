/** Why a whole account, or the list of accounts, could not be read, and what to do about it. */
import type { Failure } from '../../model/read';

/** Neither part names the account, so that accounts with the same trouble can be shown together. */
export interface Trouble {
  readonly reason: string;
  readonly fix: string;
}

const SIGN_IN = 'Sign in again, for example with `aws sso login`, and scan again.';

function usualFix({ kind }: Failure): string {
  if (kind === 'stopped') return 'Scan again, and let the scan finish.';
  if (kind === 'throttled')
    return 'Scan again later. If it lasts, look for another program that makes many such calls.';
  return "Scan again. If it lasts, check the network and AWS's status.";
}

export function listingTrouble(failure: Failure): Trouble {
  const trouble = (cause: string, fix: string): Trouble => ({
    reason: `the accounts could not all be listed: ${cause}`,
    fix,
  });
  if (failure.code === 'AWSOrganizationsNotInUseException') {
    return trouble('this account is in no AWS Organization', 'Name the accounts by their ids in place of `all`.');
  }
  const fixes: Partial<Record<Failure['kind'], string>> = {
    credentials: SIGN_IN,
    denied:
      "Scan from the organization's management account or a delegated administrator, with organizations:ListAccounts allowed, or name the accounts by their ids in place of `all`.",
  };
  return trouble(failure.reason, fixes[failure.kind] ?? usualFix(failure));
}

export function roleTrouble(failure: Failure, role: string, caller: string): Trouble {
  if (failure.kind === 'stopped') return readTrouble(failure, role);
  const fixes: Partial<Record<Failure['kind'], string>> = {
    credentials: SIGN_IN,
    denied: `Create the role ${role} in the account, make it trust the caller in ${caller}, and allow that caller sts:AssumeRole, as docs/member-role.md describes. To leave the account out, add it to excludeAccounts.`,
    rejected: "Activate STS for the region in the account's IAM settings.",
  };
  return {
    reason: `the role ${role} could not be assumed: ${failure.reason}`,
    fix: fixes[failure.kind] ?? usualFix(failure),
  };
}

/** `role` is absent for the caller's own account. */
export function readTrouble(failure: Failure, role?: string): Trouble {
  const who = role === undefined ? 'the caller' : `the role ${role}`;
  const refused = `Check that the account is active and has the region enabled, and that the sessions of ${who} have not been revoked. Then scan again.`;
  const fixes: Partial<Record<Failure['kind'], string>> = {
    credentials: role === undefined ? SIGN_IN : refused,
    rejected: refused,
    denied: `Allow ${who} that call, and check that no service control policy denies it.`,
  };
  // The bare reason would seem to speak of the user's own credentials.
  const lead = role !== undefined && failure.kind === 'credentials' ? `${who} was assumed, but ` : '';
  return { reason: lead + failure.reason, fix: fixes[failure.kind] ?? usualFix(failure) };
}

export function crashTrouble(message: string): Trouble {
  return {
    reason: `the scan of the account failed: ${message}`,
    fix: 'Scan again. If it lasts, report it as a bug in eks-patchwatch.',
  };
}
