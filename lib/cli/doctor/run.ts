import { setTimeout as sleep } from 'node:timers/promises';
import { examine } from '../../doctor';
import { findDeployment } from '../../doctor/deployment';
import { runProbes, type LiveDeployment } from '../../doctor/probes/probe';
import { testProbes } from '../../doctor/probes/send-test';
import { doctorTable } from '../../doctor/report/table';
import { FEEDS_CHECK, type Diagnosis } from '../../doctor/result';
import { pagingNotice } from '../../doctor/routes';
import { UserError } from '../../model/errors';
import { SECOND } from '../../model/time';
import { renderJson } from '../../text/json';
import { exitCodeFor, type FailOn } from '../exit';
import type { StackFlags } from '../stack-options';
import { withSession } from '../stack-session';
import { print, printNotice, screenOf, showProgress } from '../terminal';

const TIME_TO_STOP = 5 * SECOND;

export interface DoctorFlags extends StackFlags {
  readonly sendTest?: boolean;
  readonly wait: string;
  readonly format: 'table' | 'json';
  readonly failOn: FailOn;
}

async function diagnose(deployment: LiveDeployment, { sendTest, wait }: DoctorFlags): Promise<Diagnosis> {
  const { account, region, stack, summary } = deployment;
  const generatedAt = new Date().toISOString();
  const notice = sendTest && pagingNotice(summary);
  if (notice) printNotice(notice);
  // A person at a terminal gets the time to act on that.
  const read = sleep(notice && process.stderr.isTTY ? TIME_TO_STOP : 0);
  showProgress(`Checking ${stack}…`);
  const results = await examine(deployment);
  // Afterwards, so that the tests' own traces are not reported as faults.
  if (sendTest) {
    await read;
    showProgress('Waiting for the tests to arrive…');
    results.push(...(await runProbes(testProbes(deployment, Number(wait)))));
  }
  return { schemaVersion: 1, generatedAt, account, accountName: summary.accountName, region, stack, results };
}

export async function runDoctor(options: DoctorFlags): Promise<number> {
  const { wait, stack, profile, format, failOn } = options;
  if (!/^[1-9]\d{0,3}$/.test(wait)) throw new UserError(`--wait is "${wait}". Give whole seconds, from 1 to 9999.`);
  const diagnosis = await withSession(options, async (session, region) => {
    const home = session.inRegion(region);
    showProgress('Finding the stack…');
    const deployment = await findDeployment(home, stack, 'To deploy one, run `npx cdk deploy --all`.');
    return diagnose({ ...deployment, session, home, profile }, options);
  });

  print(format === 'json' ? renderJson(diagnosis) : doctorTable(diagnosis, screenOf()));
  const counted = diagnosis.results.filter(({ check }) => check !== FEEDS_CHECK);
  const findings = counted.flatMap(({ status }) =>
    status === 'ok' || status === 'unchecked' ? [] : { severity: status },
  );
  return exitCodeFor({ findings, unchecked: counted.filter(({ status }) => status === 'unchecked') }, failOn);
}
