import { stringify } from 'yaml';
import { plainMemberRoleTemplate } from '../lib/infra/member-role-template';

const HEADING = '# See docs/member-role.md. `npm run docs` writes this file, from the reads that a scan makes.\n';

/** As YAML 1.1, which CloudFormation reads, and in which an unquoted 2012-10-17 is a date. */
export function memberRoleExample(): string {
  const options = { schema: 'yaml-1.1', aliasDuplicateObjects: false, singleQuote: true, lineWidth: 0 };
  return HEADING + stringify(plainMemberRoleTemplate(), options);
}
