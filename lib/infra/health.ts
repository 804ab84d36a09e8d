import { Annotations, BootstraplessSynthesizer, Stack, type StackProps } from 'aws-cdk-lib/core';
import { Rule, type EventPattern } from 'aws-cdk-lib/aws-events';
import { PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { RegionInfo } from 'aws-cdk-lib/region-info';
import type { Construct, IConstruct } from 'constructs';
import { oneRegionFix } from '../config/names';
import { badValue, configError } from '../config/problems';
import type { Settings } from '../config/settings';
import { unique } from '../model/collections';
import { HEALTH_EVENT_CODES } from '../model/deployment';
import { UserError } from '../model/errors';
import { isToken, rejectUnknownProps } from './props';

export const HEALTH_PATTERN: EventPattern = {
  source: ['aws.health'],
  detailType: ['AWS Health Event'],
  detail: { service: ['EKS'], eventTypeCode: [...HEALTH_EVENT_CODES] },
};

/** AWS Health copies the other commercial regions' events here. */
const BACKUP_REGION = 'us-west-2';

function regionsThatHearAll(home: string): string[] {
  const partition = RegionInfo.get(home).partition ?? 'aws';
  if (partition === 'aws') return [BACKUP_REGION];
  return RegionInfo.regions.filter((region) => region.partition === partition).map((region) => region.name);
}

/** The regions that need a forwarder, since a rule hears only its own. */
export function forwarderRegions(regions: Settings['regions'], home: string): string[] {
  return unique(regions === 'all' ? regionsThatHearAll(home) : (regions ?? [])).filter((region) => region !== home);
}

export interface HealthForwarderStackProps extends StackProps {
  /** The region in which `PatchWatch` is deployed, in the same account. */
  readonly targetRegion: string;
}

/** Fails to compile when the CDK's props change. */
export const FORWARDER_PROPS = Object.keys({
  targetRegion: true,
  env: true,
  description: true,
  stackName: true,
  tags: true,
  notificationArns: true,
  synthesizer: true,
  terminationProtection: true,
  analyticsReporting: true,
  crossRegionReferences: true,
  permissionsBoundary: true,
  suppressTemplateIndentation: true,
  propertyInjectors: true,
} satisfies Record<keyof HealthForwarderStackProps, true>);

function checked(props: HealthForwarderStackProps): HealthForwarderStackProps {
  rejectUnknownProps(props, FORWARDER_PROPS);
  rejectUnknownProps(props.env ?? {}, ['account', 'region'], ['env']);
  const target: unknown = props.targetRegion;
  const fix = isToken(target) ? undefined : oneRegionFix(typeof target === 'string' ? target : '');
  if (fix !== undefined) throw configError([badValue(['targetRegion'], target, fix)]);
  return props;
}

/** The target of each forwarder, which is no part of its public face. */
const targets = new WeakMap<IConstruct, string>();

/** Sends one region's AWS Health events about EKS to `PatchWatch`. It has no assets, so it needs no `cdk bootstrap`. */
export class HealthForwarderStack extends Stack {
  constructor(scope: Construct, id: string, given: HealthForwarderStackProps) {
    const { targetRegion, ...props } = checked(given);
    super(scope, id, {
      description: `Forwards AWS Health events about EKS to PatchWatch in ${targetRegion}`,
      synthesizer: new BootstraplessSynthesizer(),
      ...props,
    });
    if (targetRegion === this.region) {
      throw new UserError(`${id} would forward ${targetRegion} to itself. Remove it: PatchWatch hears its own region.`);
    }
    targets.set(this, targetRegion);
    const arn = this.formatArn({ service: 'events', region: targetRegion, resource: 'event-bus/default' });
    const role = new Role(this, 'Role', { assumedBy: new ServicePrincipal('events.amazonaws.com') });
    role.addToPolicy(new PolicyStatement({ actions: ['events:PutEvents'], resources: [arn] }));
    new Rule(this, 'Rule', {
      description: `PatchWatch: AWS Health events about EKS, to ${targetRegion}`,
      eventPattern: HEALTH_PATTERN,
      targets: [{ bind: () => ({ arn, role }) }],
    });
  }
}

/** A stack with no environment of its own may be deployed anywhere. */
const mayBeSame = (one: string, other: string): boolean => one === other || [one, other].some(isToken);

function missingForwarders(home: Stack, regions: Settings['regions']): string | undefined {
  const forwarders = home.node.root.node.findAll().flatMap((node) => {
    const target = targets.get(node);
    if (target === undefined) return [];
    const { account, region } = Stack.of(node);
    return mayBeSame(account, home.account) && mayBeSame(target, home.region) ? [{ region, target }] : [];
  });
  const homeRegion = [home.region, ...forwarders.map(({ target }) => target)].find((one) => !isToken(one));
  const missing = forwarderRegions(regions, homeRegion ?? '').filter(
    (needed) => !forwarders.some(({ region }) => region === needed),
  );
  // Each stack whose region is not known yet may turn out to be in one of those.
  const unplaced = forwarders.filter(({ region }) => isToken(region)).length;
  if (missing.length <= unplaced + Number(homeRegion === undefined && regions !== 'all')) return undefined;
  const target = homeRegion === undefined ? 'HOME_REGION' : `'${homeRegion}'`;
  const stacks = missing.map(
    (region) =>
      `new HealthForwarderStack(app, 'PatchWatchHealth-${region}', { env: { region: '${region}' }, targetRegion: ${target} })`,
  );
  const unheard = regions === 'all' ? 'other regions' : missing.join(', ');
  const except = homeRegion === undefined ? ' The region that PatchWatch is deployed in needs none.' : '';
  return `AWS Health events in ${unheard} will go unheard, since this app has no forwarder for them. Add ${stacks.join(' and ')}.${except}`;
}

/** Looks during synthesis, since a forwarder may be added later. */
export function warnOfMissingForwarders(scope: Construct, regions: Settings['regions']): void {
  scope.node.addValidation({
    validate() {
      const warning = missingForwarders(Stack.of(scope), regions);
      if (warning !== undefined) Annotations.of(scope).addWarningV2('patchwatch:noForwarder', warning);
      return [];
    },
  });
}
