import { addonsOf } from '../clusters';
import { STEP } from '../fixes/steps';
import { clusterLink } from '../fixes/wording';
import { FLAPS, judgeHealth } from '../issues';
import { judgeEach, type Check } from './check';

export const addonHealth: Check = {
  id: 'addon-health',
  needs: ['addons'],
  flapping: true,
  step: STEP.repair,
  docs: {
    finds: 'An add-on with health issues, or a failed or degraded status',
    severity: '`warning`',
    details: `The finding gives each issue's code, message and resources. ${FLAPS}`,
  },
  run: (fleet, context) =>
    judgeEach(addonHealth, addonsOf(fleet), context, ({ addon, location }) => {
      const fix = addon.issues.some(({ code }) => code === 'ConfigurationConflict')
        ? "Move your changes into the add-on's configuration values, or update with PRESERVE. OVERWRITE would discard them."
        : "Mend what EKS reports. The events of the add-on's pods usually say more.";
      return judgeHealth(addon, fix, clusterLink(location));
    }),
};
