import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';
import { layoutRule } from './scripts/layout-rule.mjs';

const SOURCE = ['bin/**/*.ts', 'lambda/**/*.ts', 'lib/**/*.ts', 'scripts/**/*.ts'];

/**
 * The folders of lib/. Each may import only from the rows above its own, types included. Its list names the parts of
 * it that may do I/O or read the clock. Every other file is pure, and may use only the types of those parts.
 */
const FOLDERS = {
  model: [],
  text: [],
  config: ['./load.ts'],
  aws: ['./'],
  feeds: ['./'],
  cve: ['./read/'],
  drain: ['./kube/'],
  scan: [
    './index.ts',
    './fleet/',
    './accounts/index.ts',
    './accounts/list.ts',
    './accounts/read.ts',
    './accounts/scan.ts',
  ],
  pins: [
    './index.ts',
    './aws.ts',
    './feeds.ts',
    './files.ts',
    './find.ts',
    './folders.ts',
    './ignored.ts',
    './write.ts',
    './readers/',
    './sweep/',
  ],
  rollout: ['./read/', './apply/live/'],
  watch: ['./environment.ts', './functions/', './store/', './delivery/', './preflight/', './setup/'],
  history: ['./record/'],
  doctor: ['./index.ts', './deployment.ts', './probes/'],
  cli: ['./'],
  infra: ['./'],
};

export default defineConfig(
  { ignores: ['dist', 'cdk.out', 'test/data', 'coverage', '.cache'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: SOURCE,
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/consistent-type-imports': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ['lib/**/*.ts'],
    ignores: ['lib/index.ts'],
    plugins: { patchwatch: { rules: { layout: layoutRule } } },
    rules: { 'patchwatch/layout': ['error', FOLDERS] },
  },
  {
    files: ['lib/infra/**/*.ts', 'bin/**/*.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        { name: 'aws-cdk-lib', message: "Use aws-cdk-lib/core, which loads no other service's types." },
      ],
    },
  },
  {
    files: ['lambda/**/*.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [{ regex: '^(aws-cdk-lib|constructs)(/|$)|/infra/', message: 'A function does not load the CDK.' }],
        },
      ],
    },
  },
);
