import { createHash } from 'node:crypto';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { RemovalPolicy, Stage, Validations, type CfnResource } from 'aws-cdk-lib/core';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { Construct } from 'constructs';
import type { Config } from '../config/config';
import { CONFIG_FILE } from '../model/deployment';
import { UserError } from '../model/errors';

const BUNDLES = join(__dirname, '../../dist/lambda');

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 12);
}

/** The directory to deploy: the built bundle, with the configuration beside it if there is one. */
function stageBundle(scope: Construct, bundle: string, config?: Config): string {
  const built = join(BUNDLES, bundle);
  if (!existsSync(join(built, 'index.js'))) throw new UserError(`${built} has no bundle. Run: npm run build`);
  if (!config) return built;
  // The CDK caches an asset's hash by path, so each configuration has a path of its own.
  const staged = resolve(Stage.of(scope)?.outdir ?? 'cdk.out', '.patchwatch', `${bundle}-${digest(config)}`);
  cpSync(built, staged, { recursive: true });
  writeFileSync(join(staged, CONFIG_FILE), JSON.stringify(config));
  return staged;
}

/** The project has no address of its own to link to, so its runbook goes where the CDK puts the functions' code. */
export function publishRunbook(scope: Construct): string {
  const { s3BucketName, s3ObjectKey } = new Asset(scope, 'Runbook', { path: join(BUNDLES, '../runbook.html') });
  return `${s3BucketName}/${s3ObjectKey}`;
}

interface BundledFunctionProps extends lambda.FunctionOptions {
  /** The handler's name in lambda/. */
  readonly bundle: string;
  readonly config?: Config;
  readonly rolePath?: string;
}

/** A function with its own log group, and its own role that can so far only write there. */
export function bundledFunction(parent: Construct, id: string, props: BundledFunctionProps): lambda.Function {
  const { bundle, config, rolePath, ...options } = props;
  const scope = new Construct(parent, id);
  const logGroup = new LogGroup(scope, 'Logs', {
    retention: RetentionDays.THREE_MONTHS,
    removalPolicy: RemovalPolicy.DESTROY,
  });
  const role = new Role(scope, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com'), path: rolePath });
  logGroup.grantWrite(role);
  const fn = new lambda.Function(scope, 'Default', {
    runtime: lambda.Runtime.NODEJS_24_X,
    architecture: lambda.Architecture.ARM_64,
    handler: 'index.handler',
    code: lambda.Code.fromAsset(stageBundle(scope, bundle, config)),
    memorySize: 256,
    role,
    logGroup,
    ...options,
  });
  (fn.node.defaultChild as CfnResource).addMetadata('patchwatch:bundle', bundle);
  Validations.of(fn).acknowledge({
    id: 'AwsSolutions-L1',
    reason: 'The runtime is pinned to a supported long-term release, so that a CDK upgrade cannot change it.',
  });
  return fn;
}
