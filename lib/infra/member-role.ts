import { BootstraplessSynthesizer, CfnStackSet, Stack } from 'aws-cdk-lib/core';
import type { Construct } from 'constructs';
import { DEFAULT_ACCOUNT_ROLE } from '../config/config';
import { unique } from '../model/collections';
import { checked, type MemberRoleStackProps } from './member-role-props';
import { memberRoleTemplate } from './member-role-template';

export type { MemberRoleStackProps };

/**
 * Rolls the read-only role out to an organization's accounts, with a StackSet. Deploy it in the management account or a
 * delegated administrator. It has no assets, so no account needs `cdk bootstrap`.
 */
export class MemberRoleStack extends Stack {
  constructor(scope: Construct, id: string, given: MemberRoleStackProps) {
    const {
      targets,
      accounts,
      hubAccount,
      trustedPrincipals = [],
      accountRole = DEFAULT_ACCOUNT_ROLE,
      delegatedAdmin,
      ...props
    } = checked(given);
    const description = "Rolls out the read-only role through which PatchWatch scans an organization's accounts";
    super(scope, id, { description, synthesizer: new BootstraplessSynthesizer(), ...props });
    const only = accounts && { accounts: unique(accounts), accountFilterType: 'INTERSECTION' };
    new CfnStackSet(this, 'StackSet', {
      stackSetName: this.stackName,
      description,
      templateBody: JSON.stringify(memberRoleTemplate({ accountRole, hubAccount, trustedPrincipals })),
      capabilities: ['CAPABILITY_NAMED_IAM'],
      permissionModel: 'SERVICE_MANAGED',
      callAs: delegatedAdmin ? 'DELEGATED_ADMIN' : 'SELF',
      // IAM is global, so the role's name would collide in a second region.
      stackInstancesGroup: [
        { regions: [this.region], deploymentTargets: { organizationalUnitIds: unique(targets), ...only } },
      ],
      // Auto-deployment ignores a filter, and would give the role to accounts that were not named.
      autoDeployment: only ? { enabled: false } : { enabled: true, retainStacksOnAccountRemoval: false },
      // An account that fails must not hold up or roll back the others. The scan reports it as unchecked.
      operationPreferences: { failureTolerancePercentage: 100, maxConcurrentPercentage: 100 },
      managedExecution: { Active: true },
    });
  }
}
