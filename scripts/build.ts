import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, type BuildOptions } from 'esbuild';
import { ROOT, SHARED } from './bundling';
import { noticesFor } from './notices';
import { runbookPage } from './runbook-page';

/** The HCL parser loads these from beside the CLI's chunks. */
const PARSER_WASM = [
  'web-tree-sitter/web-tree-sitter.wasm',
  '@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm',
];

function lambdas(): BuildOptions {
  const names = readdirSync(join(ROOT, 'lambda')).map((file) => basename(file, '.ts'));
  return {
    ...SHARED,
    entryPoints: names.map((name) => ({ in: `lambda/${name}.ts`, out: `${name}/index` })),
    outdir: 'dist/lambda',
    format: 'cjs',
  };
}

/** Split into chunks, so that a command loads only its own libraries. Splitting needs ES modules. */
function cli(): BuildOptions {
  return {
    ...SHARED,
    entryPoints: ['bin/patchwatch.ts'],
    outdir: 'dist/cli',
    outExtension: { '.js': '.mjs' },
    format: 'esm',
    splitting: true,
    // The Kubernetes client loads Node's own punycode, which warns from Node 21.
    alias: { punycode: 'punycode/punycode.js' },
    // It would bring a JavaScript interpreter, for a kind of proxy URL that the CLI refuses.
    external: ['pac-proxy-agent'],
    banner: {
      js: [
        "import { createRequire as __createRequire } from 'node:module';",
        'const require = __createRequire(import.meta.url), __dirname = import.meta.dirname;',
      ].join(''),
    },
  };
}

/** CommonJS, so that an app of either kind shares one copy of the CDK with it. */
function construct(): BuildOptions {
  return {
    ...SHARED,
    entryPoints: ['lib/index.ts'],
    outdir: 'dist/construct',
    format: 'cjs',
    external: ['aws-cdk-lib', 'constructs'],
    // A user's stack trace leads here.
    minifyWhitespace: false,
  };
}

async function bundle(options: BuildOptions): Promise<string[]> {
  if (options.outdir) rmSync(join(ROOT, options.outdir), { recursive: true, force: true });
  const { metafile } = await build({ ...options, metafile: true });
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}

async function main(): Promise<void> {
  const bundled = await Promise.all([lambdas(), cli(), construct()].map(bundle));
  const wasm = PARSER_WASM.map((file) => `node_modules/${file}`);
  for (const file of wasm) copyFileSync(join(ROOT, file), join(ROOT, 'dist/cli', basename(file)));
  writeFileSync(join(ROOT, 'dist/runbook.html'), runbookPage(readFileSync(join(ROOT, 'docs/runbook.md'), 'utf8')));
  writeFileSync(join(ROOT, 'dist/NOTICES.md'), noticesFor([...bundled.flat(), ...wasm]));
}

void main();
