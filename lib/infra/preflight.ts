import { CfnOutput, Duration } from 'aws-cdk-lib/core';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import type { Config } from '../config/config';
import { ENV, PREFLIGHT_SECONDS } from '../model/deployment';
import { bundledFunction } from './functions';
import { grantReads } from './grants';

/** The only function that signs in to a cluster. It exists only where some cluster opts in. */
export function addDrainPreflight(scope: Construct, comparator: lambda.Function, config: Config): void {
  if (config.drainClusters.length === 0) return;
  const preflight = bundledFunction(scope, 'DrainPreflight', {
    bundle: 'drain-preflight',
    description: 'PatchWatch: finds what will stop a drain',
    timeout: Duration.seconds(PREFLIGHT_SECONDS + 10),
    // One whole vCPU, to parse a large cluster's pods in time.
    memorySize: 1769,
  });
  const reads = config.drainClusters.map((name) => ({
    actions: ['eks:DescribeCluster'],
    on: { service: 'eks', resource: `cluster/${name}` },
  }));
  grantReads(preflight, reads, config);

  comparator.addEnvironment(ENV.drainPreflight, preflight.functionName);
  comparator.addToRolePolicy(
    new PolicyStatement({ actions: ['lambda:InvokeFunction'], resources: [preflight.functionArn] }),
  );
  new CfnOutput(scope, 'DrainPreflightRoleArn', {
    description: "PatchWatch: the role that needs an access entry in each of drainPreflight's clusters",
    value: preflight.role?.roleArn ?? '',
  });
}
