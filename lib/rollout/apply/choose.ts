/** Which steps of a plan one run takes on. */
import { chooseFrom } from '../../config/suggest';
import { unique } from '../../model/collections';
import { UserError } from '../../model/errors';
import { sentenceList } from '../../text/prose';
import type { Plan, PlanStep, PlanWave } from '../plan-file';

export interface Share {
  readonly account: string;
  readonly wave: PlanWave;
  /** The caller's own, in the plan's order. */
  readonly steps: readonly PlanStep[];
  /** Those of other accounts. */
  readonly elsewhere: readonly PlanStep[];
  /** How many parts of the fleet the plan could not read. */
  readonly gaps: number;
}

export function waveNamed({ waves }: Plan, name: string): PlanWave {
  const wave = waves.find((one) => one.name === name);
  if (wave) return wave;
  const names = waves.map((one) => one.name);
  const fix = names.length > 0 ? chooseFrom(name, names) : 'It has no waves at all.';
  throw new UserError(`The plan has no wave "${name}". ${fix}`);
}

function accountsOf(items: readonly { account: string }[]): string[] {
  return unique(items.map(({ account }) => account)).sort();
}

function forAnother(what: string, accounts: readonly string[], caller: string): UserError {
  const [noun, which] = accounts.length > 1 ? ['accounts', 'each of them'] : ['account', 'that account'];
  return new UserError(
    `${what} is for ${noun} ${sentenceList(accounts)}, but these credentials are for ${caller}. Use credentials for ${which}, such as with --profile. apply assumes no role.`,
  );
}

/** `narrowedTo` is the value of `--account`. */
export function shareOf(plan: Plan, wave: PlanWave, caller: string, narrowedTo?: string): Share {
  if (narrowedTo !== undefined && narrowedTo !== caller) throw forAnother('--account', [narrowedTo], caller);
  const pools = plan.waves.flatMap((one) => [...one.steps, ...one.leftToOwner, ...one.held, ...one.current]);
  const covered = accountsOf([
    ...pools,
    ...plan.unmatched,
    ...(plan.accounts ?? []).map(({ id }) => ({ account: id })),
  ]);
  if (covered.length > 0 && !covered.includes(caller)) throw forAnother('The plan', covered, caller);

  const steps = wave.steps.filter(({ account }) => account === caller);
  const elsewhere = wave.steps.filter(({ account }) => account !== caller);
  if (elsewhere.length > 0 && narrowedTo === undefined) {
    if (steps.length === 0) throw forAnother(`Wave ${wave.name}`, accountsOf(elsewhere), caller);
    throw new UserError(
      `Wave ${wave.name} spans the accounts ${sentenceList(accountsOf(wave.steps))}, and apply works in one at a time. Add --account ${caller} to update this one, then run it again with credentials for each of the others.`,
    );
  }
  return { account: caller, wave, steps, elsewhere, gaps: plan.unchecked.length };
}
