import { App } from 'aws-cdk-lib/core';
import { loadSettings } from '../lib/config/load';
import { addStacks } from '../lib/infra/app';
import { UserError } from '../lib/model/errors';
import { ALL_CHECK_IDS } from '../lib/pins/check-ids';

try {
  const app = new App();
  addStacks(app, loadSettings(app.node.tryGetContext('config') as string | undefined, ALL_CHECK_IDS), {
    account: process.env.CDK_DEFAULT_ACCOUNT,
    // The CDK CLI always sets the first. The rest is its own fallback, for a run without it.
    region: process.env.CDK_DEFAULT_REGION ?? process.env.AWS_REGION ?? 'us-east-1',
  });
  app.synth();
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
