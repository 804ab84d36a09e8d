import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App } from 'aws-cdk-lib';
import type { Settings } from '../../../lib/config/settings';
import { addStacks } from '../../../lib/infra/app';
import type { Json } from './state';

export interface Assembly {
  /** The main stack first. */
  stacks: { name: string; region: string; template: Json }[];
  /** The files of each staged asset, by its hash. */
  assets: Record<string, Record<string, Buffer>>;
}

const cache = new Map<string, Assembly>();

function readFolder(folder: string) {
  return Object.fromEntries(readdirSync(folder).map((file) => [file, readFileSync(join(folder, file))]));
}

function build(settings: Settings, env: { account: string; region: string }): Assembly {
  const outdir = mkdtempSync(join(tmpdir(), 'patchwatch-synth-'));
  try {
    const { context } = JSON.parse(readFileSync(join(__dirname, '../../../cdk.json'), 'utf8'));
    // The stack's own tests validate the template, which takes seconds.
    process.env.CDK_VALIDATION = 'false';
    const app = new App({ outdir, context, stackTraces: false, treeMetadata: false });
    const { main, forwarders } = addStacks(app, settings, env);
    const assembly = app.synth();
    const assets = readdirSync(outdir).filter((name) => /^asset\.\w+$/.test(name));
    return {
      stacks: [main, ...forwarders].map(({ stackName, region, artifactId }) => ({
        name: stackName,
        region,
        template: assembly.getStackArtifact(artifactId).template,
      })),
      assets: Object.fromEntries(assets.map((name) => [name.slice('asset.'.length), readFolder(join(outdir, name))])),
    };
  } finally {
    rmSync(outdir, { recursive: true, force: true });
  }
}

/** What `cdk synth` gives for these settings. The templates are the caller's to change. */
export function synthesise(settings: Settings, env: { account: string; region: string }): Assembly {
  const key = JSON.stringify([settings, env.account, env.region]);
  if (!cache.has(key)) cache.set(key, build(settings, env));
  const { stacks, assets } = cache.get(key)!;
  return { stacks: JSON.parse(JSON.stringify(stacks)), assets };
}
