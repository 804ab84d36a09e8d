import { DAY, MINUTE } from '../../lib/model/time';
import { deploy } from '../sandbox';
import { chance } from './chance';
import { judgeChannel, messagesOf } from './channel';
import { createExpectation } from './expectation';
import { FORMS } from './forms';
import { incidentsIn } from './pager';
import { makeTrouble } from './trouble';
import { createWorld } from './world';

/** The tick runs once a day here, which its alarm would rightly take for a stop. */
function muteTickAlarm({ Resources }) {
  for (const [id, resource] of Object.entries(Resources))
    if (id.includes('TickStopped')) resource.Properties.AlarmActions = [];
}

/** Replays the release history through the deployed bundles, one scan a day, and judges what reached people. */
export async function soak({ form, seed, days, clusters, start, onDay = undefined }) {
  const { settings, accounts, ...routing } = FORMS[form];
  const draw = chance(seed);
  const world = createWorld({ accounts, clusters, start, draw });
  const expectation = createExpectation(world, routing);
  let trouble;
  const sandbox = await deploy({
    settings,
    organization: world.organization,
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
    onDay?.(day, sandbox);
  }

  const { expected, spells } = expectation;
  const { calls, failedCalls, kills, cutOff } = trouble;
  const heard = { messages: messagesOf(sandbox), incidents: incidentsIn(sandbox.pagerduty.messages), expected, spells };
  const { faults, figures } = judgeChannel({ ...heard, cutOff, start, days });
  const openIncidents = sandbox.pagerduty.open.length;
  return { ...heard, faults, figures: { ...figures, openIncidents, calls, failedCalls, kills } };
}
