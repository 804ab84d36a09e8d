import { callerSignIn, nearRegionOf, readAccountId } from '../../aws/account';
import { useProfile } from '../../aws/profile';
import { openSession, type SignIn } from '../../aws/session';
import { UserError } from '../../model/errors';
import { SECOND } from '../../model/time';
import { shareOf, waveNamed, type Share } from '../../rollout/apply/choose';
import { survey } from '../../rollout/apply/live/survey';
import { applyWave } from '../../rollout/apply/live/wave';
import { isDone, type Result } from '../../rollout/apply/outcome';
import { openLog } from '../../rollout/apply/report/log';
import { previewText } from '../../rollout/apply/report/preview';
import { summaryText } from '../../rollout/apply/report/summary';
import { outcomeOf, standingOf, stepsToDo } from '../../rollout/apply/standing';
import { plural } from '../../text/prose';
import { shellCommand } from '../../text/shell';
import { EXIT } from '../exit';
import { refuseBad } from '../refuse';
import { loadPlan } from './load';
import type { Operator, Terminal } from './operator';

export interface ApplyFlags {
  readonly wave: string;
  readonly account?: string;
  readonly yes?: true;
  readonly skipDrainCheck?: true;
  readonly parallel: number;
  readonly profile?: string;
}

async function callerOf(signIn: SignIn, region: string): Promise<string> {
  const session = openSession(undefined, { signIn });
  const read = await readAccountId(session, region);
  session.close();
  if (read.ok && read.value !== undefined) return read.value;
  const isSignedOut = !read.ok && (read.kind === 'credentials' || read.kind === 'rejected');
  const fix = isSignedOut ? 'Sign in (for example with `aws sso login`), or use --profile.' : 'Check the network.';
  throw new UserError(`Cannot tell whose account this is: ${read.ok ? 'STS named none' : read.reason}. ${fix}`);
}

/** Without --yes and --skip-drain-check, which are not to be pasted back without a thought. */
function commandFor(file: string, { wave, account, profile }: ApplyFlags): string {
  const given = Object.entries({ wave, account, profile });
  return shellCommand([
    'patchwatch',
    'apply',
    file,
    ...given.flatMap(([flag, value]) => (value ? [`--${flag}`, value] : [])),
  ]);
}

async function isAgreed({ ask }: Terminal, { wave, account }: Share, groups: number): Promise<boolean> {
  const question = `Update ${plural(groups, 'node group')} of wave ${wave.name} in account ${account}? [y/N] `;
  return /^y(es)?$/i.test((await ask(question)).trim());
}

/** It reads no configuration, so that nothing in one can hide a blocker. */
export async function runApply(file: string, flags: ApplyFlags, operator: Operator): Promise<number> {
  const { clock, screen, print, showProgress } = operator;
  const { parallel, skipDrainCheck: skipChecks = false } = flags;
  refuseBad('--account', flags.account, (id) => (/^\d{12}$/.test(id) ? undefined : "Give your account's 12 digits."));
  const plan = await loadPlan(file);
  const wave = waveNamed(plan, flags.wave);
  await useProfile(flags.profile);
  const region = await nearRegionOf(wave.steps.map((step) => step.region));
  const signIn = callerSignIn(region);
  const share = shareOf(plan, wave, await callerOf(signIn, region), flags.account);

  showProgress('Reading the node groups…');
  const groups = await survey(share.steps, signIn, 30 * SECOND);
  const standings = new Map([...groups].map(([step, group]) => [step, standingOf(step, group)]));
  // Whoever is asked must see what they agree to, even if stdout goes to a file.
  const terminal = flags.yes ? undefined : operator.terminal;
  const shown = terminal ?? operator;
  const preview = { plan, share, standings, parallel, skipChecks };
  shown.print(`${previewText(preview, new Date(clock.now()), shown.screen)}\n`);
  if (!flags.yes && !terminal) {
    throw new UserError('There is no terminal to ask on, so nothing was changed. Add --yes to go ahead.');
  }

  // Only what was shown as work is agreed to. A group that was shown as skipped or refused gets no turn.
  const work = stepsToDo(standings);
  const settled = [...standings].flatMap(([step, standing]): Result[] => {
    const outcome = outcomeOf(standing);
    return outcome ? [{ step, outcome, group: groups.get(step) }] : [];
  });
  const finish = (ofWork: readonly Result[], interrupted = false): number => {
    const results = [...settled, ...ofWork];
    print(summaryText({ share, results, interrupted, command: commandFor(file, flags) }, screen));
    return results.every(({ outcome }) => isDone(outcome)) ? EXIT.ok : EXIT.findings;
  };
  if (work.length === 0) return finish([]);
  if (terminal && !(await isAgreed(terminal, share, work.length))) {
    terminal.print('Nothing was changed.\n');
    return EXIT.findings;
  }

  const log = openLog(work, screen);
  return operator.interruptible(async (interrupted) => {
    const results = await applyWave(work, {
      ...{ signIn, clock, interrupted, parallel, skipChecks },
      tell(step, event) {
        print(log.add(step, event, new Date(clock.now())));
        showProgress(log.status());
      },
    });
    print('\n');
    return finish(results, interrupted.aborted);
  });
}
