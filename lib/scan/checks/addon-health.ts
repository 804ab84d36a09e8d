import { addonsOf } from '../clusters';
import { STEP } from '../fixes/steps';
import { FLAPS, judgeHealth } from '../issues';
import { judgeEach, type Check } from './check';

export const addonHealth: Check = {
  id: 'addon-health',
  kind: 'health',
  needs: ['addons'],
  flapping: true,
  step: STEP.repair,
  docs: {
    finds: 'An add-on with health issues, or a failed or degraded status',
    severity: '`warning`',
    details: `The finding gives each issue's code, message and resources. ${FLAPS}`,
  },
  run: (fleet, context) =>
    judgeEach(addonHealth, addonsOf(fleet), context, ({ addon }) => {
      const conflicts = addon.issues.some(({ code }) => code === 'ConfigurationConflict');
      return judgeHealth(addon, { action: conflicts ? 'resolve-addon-conflict' : 'mend-addon' });
    }),
};
