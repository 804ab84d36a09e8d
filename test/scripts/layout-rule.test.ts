import { join } from 'node:path';
import { Linter } from 'eslint';
import { parser } from 'typescript-eslint';
import { layoutRule } from '../../scripts/layout-rule.mjs';

const cwd = join(__dirname, '../..');
const FOLDERS = { model: [], drain: ['./kube/'], scan: ['./index.ts', './fleet/'], watch: ['./'], infra: ['./'] };
const config = {
  files: ['**/*.ts'],
  languageOptions: { parser },
  plugins: { own: { rules: { layout: layoutRule } } },
  rules: { 'own/layout': ['error', FOLDERS] },
};
const faultsOf = (file, code) =>
  new Linter({ cwd })
    .verify(code, config, join(cwd, 'lib', file))
    .map(({ messageId, message }) => messageId ?? message);

test.each([
  ['scan/pools.ts', "import { tick } from '../watch/functions/tick';", 'order'],
  ['scan/pools.ts', "import type { Store } from '../watch/store/outbox';", 'order'],
  ['scan/pools.ts', "type Store = import('../watch/store/outbox').Store;", 'order'],
  ['scan/fleet/eks.ts', "await import('../../watch/store/outbox');", 'order'],
  ['drain/result.ts', "export * from '../scan';", 'order'],
  ['drain/result.ts', "export { PatchWatch } from '..';", 'order'],
  ['report/table.ts', 'export {};', 'unlisted'],
  ['model/scan.ts', "import type { ZodType } from 'zod';", 'first'],
  ['watch/environment.ts', "import { Stack } from 'aws-cdk-lib';", 'cdk'],
  ['scan/checks/insight.ts', "import { readFileSync } from 'node:fs';", 'io'],
  ['scan/checks/insight.ts', "import { readFleet } from '../fleet';", 'io'],
  ['scan/report/table.ts', "import { scan } from '..';", 'io'],
  ['scan/checks/insight.ts', 'Date.now();', 'io'],
  ['scan/checks/insight.ts', 'new Date();', 'io'],
  ['scan/checks/insight.ts', "function look() { return fetch('/'); }", 'io'],
])('%s may not hold %s', (file, code, fault) => {
  expect(faultsOf(file, code)).toEqual([fault]);
});

test.each([
  ['drain/report/table.ts', "import { advance } from '../watch';"],
  ['scan/fixes/commands.ts', "import { CAUSES } from '../../drain/result';"],
  ['drain/nodes.ts', "import type { Node } from './kube/objects';"],
  ['scan/fleet/eks.ts', "import { EKSClient } from '@aws-sdk/client-eks'; Date.now();"],
  ['infra/storage.ts', "import { Stack } from 'aws-cdk-lib';"],
  ['model/time.ts', "import { unique } from './collections'; new Date('2026-07-20');"],
])('%s may hold %s', (file, code) => {
  expect(faultsOf(file, code)).toEqual([]);
});
