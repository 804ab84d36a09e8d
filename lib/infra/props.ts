import { Token } from 'aws-cdk-lib';
import { withDefaults, type Config } from '../config/config';
import { parseSettings } from '../config/schema';
import type { Settings } from '../config/settings';
import { UserError } from '../model/errors';
import { ALL_CHECK_IDS } from '../pins/check-ids';

function rejectTokens(value: unknown, path: readonly string[]): void {
  if (Token.isUnresolved(value) || path.some((key) => Token.isUnresolved(key))) {
    throw new UserError(
      `PatchWatch: ${path.join('.')} is a CDK token, whose value is known only at deploy time. ` +
        'Settings are written to a file during synthesis, so give a literal value, such as the name of the secret.',
    );
  }
  if (typeof value !== 'object' || value === null) return;
  for (const [key, entry] of Object.entries(value)) rejectTokens(entry, [...path, key]);
}

/** Checks the construct's props as patchwatch.yaml is checked, and fills in the defaults. */
export function resolveSettings(settings: Settings): Config {
  rejectTokens(settings, []);
  return withDefaults(parseSettings(settings, ALL_CHECK_IDS));
}
