import { DAY, MINUTE } from '../../lib/model/time';
import { deploy } from '../sandbox';
import { chance } from './chance';
import { judgeChannel } from './channel';
import { createExpectation } from './expectation';
import { makeTrouble } from './trouble';
import { createWorld, REGIONS } from './world';

const settings = {
  regions: REGIONS,
  checks: ['ami-behind', 'ami-ahead', 'ami-end-of-life', 'ami-age'],
  scanEveryHours: 24,
  alarmEmail: 'ops@example.com',
};

/** The tick runs once a day here, which its alarm would rightly take for a stop. */
function muteTickAlarm({ Resources }) {
  for (const [id, resource] of Object.entries(Resources))
    if (id.includes('TickStopped')) resource.Properties.AlarmActions = [];
}

/** Replays the release history through the deployed bundles, one scan a day, and judges what reached Slack. */
export async function soak({ seed, days, clusters, start, onDay = undefined }) {
  const draw = chance(seed);
  const world = createWorld({ clusters, start, draw });
  const expectation = createExpectation(world);
  let trouble;
  const sandbox = await deploy({
    settings,
    account: world.account,
    now: start,
    editTemplate: muteTickAlarm,
    prepare: (prepared) => (trouble = makeTrouble(prepared, expectation, { draw, days })),
  });
  await sandbox.tick();

  for (let day = 1; day <= days; day++) {
    // A minute later each day, so that "48 hours" never turns on a few milliseconds.
    sandbox.jump(new Date(start.getTime() + day * (DAY + MINUTE)));
    world.advanceTo(sandbox.now, { rolledBack: Math.abs(day - Math.floor(days / 2)) <= 1 });
    // The last day is calm, so that whatever is still on its way can arrive.
    trouble.startDay(day < days ? day : undefined);
    await sandbox.scan();
    await sandbox.tick();
    await sandbox.advance(15 * MINUTE, { schedules: false });
    onDay?.(day);
  }

  const { messages } = sandbox.slack;
  const { faults, figures } = judgeChannel({
    messages,
    expected: expectation.expected,
    cutOff: trouble.cutOff,
    start,
    days,
  });
  const { calls, failedCalls, kills } = trouble;
  return { faults, figures: { ...figures, calls, failedCalls, kills }, messages, expected: expectation.expected };
}
