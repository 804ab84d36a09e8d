/** Why the other probes found what they did. A log is read only when one of its function's symptoms is there. */
import { CloudWatchLogsClient, FilterLogEventsCommand } from '@aws-sdk/client-cloudwatch-logs';
import { readPages } from '../../aws/paging';
import { DAY, HOUR } from '../../model/time';
import { CRASH, errorIn, fixFor, type LoggedError } from '../logged-error';
import type { DiagnosisItem } from '../result';
import { ago, needAll, resultOfError, type LiveDeployment } from './probe';
import { ownResources } from './resources';

/** The start of each function's logical ids. */
const IDS = {
  comparator: 'Comparator',
  'ami-release': 'AmiRelease',
  health: 'Health',
  'slack-notifier': 'SlackNotifier',
};

/** As long as a queue keeps a message. */
const LONGEST = 14 * DAY;

interface Suspect {
  readonly function: keyof typeof IDS;
  /** The kinds of error to look for. */
  readonly kinds: readonly string[];
  /** Alarms by their entries in the runbook, the one to read first, and then checks that are critical. */
  readonly explains: readonly [string, ...string[]];
  /** An older error has nothing to do with those. By default, neither has one from before the last scan. */
  readonly within?: number;
}

/** A symptom goes to the first of these that has an error to show. */
const SUSPECTS: readonly Suspect[] = [
  { function: 'comparator', kinds: ['Could not save'], explains: ['recordfailing', 'record'] },
  { function: 'comparator', kinds: [CRASH], explains: ['comparatorfailing', 'scanoverdue', 'last-scan', 'record'] },
  { function: 'ami-release', kinds: [CRASH], explains: ['amireleasefailing', 'tickstopped'], within: 1.5 * HOUR },
  { function: 'health', kinds: [CRASH], explains: ['eventsfailed', 'healthfailing', 'failed-events'], within: LONGEST },
  {
    function: 'slack-notifier',
    kinds: [CRASH],
    explains: ['notifierfailing', 'deliveriesageing', 'deliveriesretrying'],
    within: HOUR / 2,
  },
  {
    function: 'slack-notifier',
    kinds: ['Will retry', 'Left in the queue'],
    explains: ['deliveriesretrying', 'deliveriesageing'],
    within: HOUR,
  },
  {
    function: 'slack-notifier',
    kinds: ['Dead-lettered'],
    explains: ['deliveriesdead', 'dead-letters'],
    within: LONGEST,
  },
];

type DatedError = LoggedError & { readonly at: number };

async function lastError(
  deployment: LiveDeployment,
  suspect: Suspect,
  startTime: number,
): Promise<DatedError | undefined> {
  const { home } = deployment;
  const groups = await ownResources(deployment, 'AWS::Logs::LogGroup');
  const logGroupName = groups.find(({ id }) => id.startsWith(`${IDS[suspect.function]}Logs`))?.name;
  if (logGroupName === undefined) throw new Error(`The stack has no log group for the ${suspect.function} function`);
  const errors = await readPages(home, 'logs:FilterLogEvents', async (nextToken, options) => {
    const command = new FilterLogEventsCommand({ logGroupName, startTime, nextToken });
    const page = await home.client(CloudWatchLogsClient).send(command, options);
    const found = page.events?.flatMap(({ message = '', timestamp: at = 0 }) => {
      const error = errorIn(message);
      return error && suspect.kinds.includes(error.kind) ? { ...error, at } : [];
    });
    return [found, page.nextToken];
  });
  return needAll(errors).at(-1);
}

const isEffectOf = ({ explains }: Suspect, { runbookEntry, check, status }: DiagnosisItem): boolean =>
  explains.includes(runbookEntry ?? (status === 'critical' ? check : ''));

/** As bad as its worst effect, so that naming a cause changes no exit code. */
function causeOf(suspect: Suspect, error: DatedError, effects: readonly DiagnosisItem[]): DiagnosisItem {
  const what = error.kind === CRASH ? 'Its last error' : `Its last "${error.kind}"`;
  return {
    check: 'function',
    subject: suspect.function,
    status: effects.some(({ status }) => status === 'critical') ? 'critical' : 'warning',
    summary: `${what}, ${ago(error.at)}: ${error.text.replace(/\.$/, '')}.`,
    fix: [fixFor(error) ?? [], `See docs/runbook.md#${suspect.explains[0]}.`].flat().join(' '),
  };
}

/** Puts each cause first, followed by its effects. A log that cannot be read is only a note: the effects still stand. */
export async function withCauses(
  deployment: LiveDeployment,
  results: readonly DiagnosisItem[],
  lastScanStartedAt: string | undefined,
): Promise<DiagnosisItem[]> {
  const explained: DiagnosisItem[] = [];
  let rest = results;
  let note: DiagnosisItem | undefined;
  for (const suspect of SUSPECTS) {
    const effects = rest.filter((result) => isEffectOf(suspect, result));
    if (effects.length === 0) continue;
    const lastScan = suspect.within === undefined && lastScanStartedAt ? Date.parse(lastScanStartedAt) : 0;
    const since = Math.max(lastScan, Date.now() - (suspect.within ?? LONGEST));
    const error = await lastError(deployment, suspect, since).catch((thrown: unknown): undefined => {
      const { summary, fix } = resultOfError(thrown);
      note ??= {
        check: 'logs',
        status: 'info',
        summary: `A function's log may name the cause, and could not be read. ${summary}`,
        fix,
      };
    });
    if (!error) continue;
    explained.push(
      causeOf(suspect, error, effects),
      ...effects.map((effect) => ({ ...effect, causedBy: suspect.function })),
    );
    rest = rest.filter((result) => !effects.includes(result));
  }
  return [...explained, ...rest, ...(note ? [note] : [])];
}
