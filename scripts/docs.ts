import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configJsonSchema } from '../lib/config/json-schema';
import { CHECK_IDS } from '../lib/scan/checks';
import { ROOT } from './bundling';
import { checksPage } from './checks-page';
import { memberRoleExample } from './member-role-example';

writeFileSync(join(ROOT, 'docs/checks.md'), checksPage());
writeFileSync(join(ROOT, 'examples/member-role.yaml'), memberRoleExample());
writeFileSync(join(ROOT, 'patchwatch.schema.json'), `${JSON.stringify(configJsonSchema(CHECK_IDS), null, 2)}\n`);
