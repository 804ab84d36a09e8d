import { Stack, type App } from 'aws-cdk-lib/core';
import type { Settings } from '../config/settings';
import { forwarderRegions, HealthForwarderStack } from './health';
import { PatchWatch } from './patchwatch';

export interface AppStacks {
  readonly main: Stack;
  readonly forwarders: readonly Stack[];
}

/** Adds the main stack, and a forwarder for each other region whose AWS Health events it must hear. */
export function addStacks(app: App, settings: Settings, env: { account?: string; region: string }): AppStacks {
  const main = new Stack(app, 'PatchWatch', { env, description: 'Reports EKS nodes that are behind on patches' });
  // The CDK leaves the id `Default` out of logical ids, which keeps output keys plain.
  new PatchWatch(main, 'Default', settings);
  const forwarders = forwarderRegions(settings.regions, env.region).map(
    (region) =>
      new HealthForwarderStack(app, `PatchWatchHealth-${region}`, {
        env: { account: env.account, region },
        targetRegion: env.region,
      }),
  );
  return { main, forwarders };
}
