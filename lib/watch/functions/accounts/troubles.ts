/** Why a run has no scan of an account, where the fault lies in the deployment and not in the account. */
import type { AccountOutcome } from '../../../model/deployment';
import type { Failure } from '../../../model/read';
import type { Trouble } from '../../../scan/accounts/trouble';

export const TOO_LATE: Trouble = {
  reason: 'the run did not reach the account before the next was due',
  fix: 'Raise accountConcurrency or scanEveryHours, and deploy.',
};

const OUTCOMES: Partial<Record<AccountOutcome, Trouble>> = {
  throttled: {
    reason: 'Lambda throttled the scan of the account on every try',
    fix: "Lower accountConcurrency, or ask AWS to raise Lambda's concurrent executions in the deployment's account.",
  },
  'timed-out': {
    reason: 'the scan of the account timed out',
    fix: "Look in the account-scanner function's log for how far it came. If the account is very large, narrow `regions` or `checks`.",
  },
  crashed: {
    reason: 'the scan of the account crashed',
    fix: "Look for the error in the account-scanner function's log, after the line with the account's id.",
  },
};

/** `unread` is why the account's result could not be read. */
export function troubleOf(outcome: AccountOutcome | undefined, unread: Failure): Trouble {
  return (
    (outcome && OUTCOMES[outcome]) ?? {
      reason: `the result of the account's scan could not be read: ${unread.reason}`,
      fix: "Scan again. If it lasts, look for a policy or a program that denies, changes or deletes what is under runs/ in the record's bucket.",
    }
  );
}
