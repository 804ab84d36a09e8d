/** An app of its own, so that `cdk deploy --all` never rolls a role out to an organization. */
import { App } from 'aws-cdk-lib/core';
import { loadSettings } from '../lib/config/load';
import { addMemberRoleStack } from '../lib/infra/member-role-app';
import { UserError } from '../lib/model/errors';
import { ALL_CHECK_IDS } from '../lib/pins/check-ids';

try {
  const app = new App();
  addMemberRoleStack(app, loadSettings(app.node.tryGetContext('config') as string | undefined, ALL_CHECK_IDS));
  app.synth();
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
