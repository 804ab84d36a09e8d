import type { Settings } from '../../lib/config/settings';
import type { FlawFeed } from '../../lib/model/flaw';
import { Organization, SAMPLE_DATE, sampleAccount, type Account } from './account';
import { Sandbox, type EditTemplate } from './sandbox';

export { healthDetail } from './health';
export type { Sandbox };

export interface DeployOptions {
  settings?: Settings;
  account?: Account;
  /** In place of `account`. The deployment is in its `home`. */
  organization?: Organization;
  now?: Date | string;
  region?: string;
  /** From `serveFlawFeeds()`. Without it the functions are offline. */
  feeds?: { urls: Record<FlawFeed, string> };
  /** Changes each synthesised template before it is deployed. */
  editTemplate?: EditTemplate;
  /** Runs once the webhooks are stored and before the deploy: the place for faults that the first scan must meet. */
  prepare?(sandbox: Sandbox): unknown;
}

const open = new Set<Sandbox>();

/** Deploys the app, and runs its first scan to the end. */
export async function deploy(options: DeployOptions = {}) {
  const { settings = {}, now = SAMPLE_DATE, region = 'eu-west-1' } = options;
  const organization = options.organization ?? new Organization(options.account ?? sampleAccount());
  const sandbox = new Sandbox(organization, region, now);
  await sandbox.start();
  open.add(sandbox);
  if (options.feeds) sandbox.useFeeds(options.feeds.urls);
  sandbox.configure(settings, []);
  await options.prepare?.(sandbox);
  await sandbox.redeploy(settings, options.editTemplate);
  return sandbox;
}

/** Closes every sandbox, those whose deploy failed too. For `afterEach`. */
export async function closeSandboxes() {
  const sandboxes = [...open];
  open.clear();
  await Promise.all(sandboxes.map((sandbox) => sandbox.close()));
}
