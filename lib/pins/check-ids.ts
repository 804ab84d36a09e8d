import type { CheckIds } from '../config/names';
import { CHECK_IDS } from '../scan/checks';
import { addonBehind } from '../scan/checks/addon-behind';
import { amiBehind } from '../scan/checks/ami-behind';

/** The checks that only `patchwatch pins` has. Its other findings carry the ids of the scan's checks. */
const PIN_CHECK_IDS: readonly string[] = [
  'patch-behind',
  'pin-invalid',
  'pin-unpublished',
  'pin-ineffective',
  'pin-missing',
  'plan-timeout',
  'plan-version-mismatch',
  'plan-no-prepare',
  'plan-no-drain',
  'plan-selector',
  'plan-daemonsets',
  'plan-service-account',
];

/** Every check that the settings may name. One file serves both commands, so each must know the other's. */
export const ALL_CHECK_IDS: CheckIds = { scan: CHECK_IDS, pins: PIN_CHECK_IDS };

/** The findings that `--write` mends without `--minor`. */
export const BUMPED_CHECK_IDS: readonly string[] = [amiBehind.id, addonBehind.id, 'patch-behind'];
