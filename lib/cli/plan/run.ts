import { UncheckedError } from '../../model/errors';
import { isBlind } from '../../rollout/plan';
import { serialisePlan, type Plan } from '../../rollout/plan-file';
import { parseChosen } from '../../rollout/plan/chosen';
import { readRound } from '../../rollout/read/round';
import { readUpgrade } from '../../rollout/read/upgrade';
import { PLAN_FORMATS, UPGRADE_FORMATS, type PlanFormat } from '../../rollout/report/formats';
import { verdictOf } from '../../rollout/report/phrases';
import { parseMinor } from '../../rollout/upgrade';
import { shellCommand } from '../../text/shell';
import { EXIT } from '../exit';
import { openCliFeeds } from '../feeds';
import { selectFleet, type SelectionFlags } from '../selection';
import { withStoredSnoozes, type StoredSnoozeFlags } from '../snooze/scan';
import { interruptible, print, printNotice, screenOf, showProgress } from '../terminal';
import { checkOut, save } from './save';

export interface PlanFlags extends SelectionFlags, StoredSnoozeFlags {
  readonly format: PlanFormat;
  readonly out?: string;
  readonly release?: readonly string[];
  readonly to?: string;
}

async function printUpgrade(flags: PlanFlags, to: string): Promise<number> {
  const selection = await selectFleet(flags);
  showProgress('Scanning…');
  const upgrade = await interruptible((signal) =>
    readUpgrade({ ...selection, now: new Date(), signal, onProgress: showProgress }, to),
  );
  print(UPGRADE_FORMATS[flags.format](upgrade, screenOf()));
  return upgrade.unchecked.length > 0 ? EXIT.unchecked : EXIT.ok;
}

function nextMove({ waves }: Plan, out: string | undefined): string | undefined {
  const wave = waves.find(({ steps }) => steps.length > 0);
  if (out === undefined) return wave && 'To apply it, first save it with --out FILE.';
  return `Saved as ${out}.${wave ? ` To begin, run: ${shellCommand(['patchwatch', 'apply', out, '--wave', wave.name])}` : ''}`;
}

async function printRound(flags: PlanFlags): Promise<number> {
  const { out, format } = flags;
  const chosen = parseChosen(flags.release ?? []);
  if (out !== undefined) checkOut(out);
  const selection = await selectFleet(flags);
  const config = await withStoredSnoozes(selection.config, flags);
  showProgress('Scanning…');
  const plan = await interruptible(async (signal) => {
    const feeds = openCliFeeds(config, { signal });
    const read = await readRound({
      ...selection,
      config,
      chosen,
      feeds,
      now: new Date(),
      signal,
      onProgress: showProgress,
    });
    if (signal.aborted) throw new UncheckedError('Interrupted, so no plan was made or saved.');
    return read;
  });

  print(PLAN_FORMATS[format](plan, screenOf()));
  if (out !== undefined) save(out, serialisePlan(plan));
  if (format !== 'table' && isBlind(plan)) printNotice(verdictOf(plan));
  const hint = format === 'table' || out !== undefined ? nextMove(plan, out) : undefined;
  if (hint !== undefined) printNotice(hint);
  return isBlind(plan) ? EXIT.unchecked : EXIT.ok;
}

export function runPlan(flags: PlanFlags): Promise<number> {
  return flags.to === undefined ? printRound(flags) : printUpgrade(flags, parseMinor(flags.to));
}
