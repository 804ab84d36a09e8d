/** The ESLint rule that holds the layout of lib/. Its one option is the table in eslint.config.mjs. */
import { existsSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

const IO_PACKAGES =
  /^(@aws-sdk\/|@aws-lambda-powertools\/|@smithy\/|@slack\/webhook|@kubernetes\/|node:(?!(buffer|crypto)$))/;
const CDK_PACKAGES = /^(aws-cdk-lib|constructs|cdk-nag)(\/|$)/;
const IO_GLOBALS = new Set(['process', 'fetch', 'console', 'performance', 'setTimeout', 'setInterval']);

const messages = {
  unlisted: 'lib/{{folder}} is not in the table of folders in eslint.config.mjs. Give it a row.',
  order:
    'lib/{{folder}} may import only from the folders above it, and lib/{{other}} is not. Let the caller pass it in.',
  first: 'lib/{{folder}} imports nothing.',
  cdk: 'Only lib/infra uses the CDK.',
  io: 'This file does no I/O and reads no clock, as {{what}} does. Take the data, or `now`, as an argument.',
};

function create(context) {
  const [table] = context.options;
  const order = Object.keys(table);

  /** The top-level folder of a file under lib/, and whether the table lets that file do I/O. */
  function locate(file) {
    const [top, folder, ...rest] = relative(context.cwd, file).split(sep);
    if (top !== 'lib') return undefined;
    const path = `./${rest.join('/')}`;
    return { folder, row: order.indexOf(folder), doesIo: table[folder]?.some((start) => path.startsWith(start)) };
  }

  function targetOf(name) {
    if (!name.startsWith('.')) return undefined;
    const path = join(dirname(context.filename), name);
    return locate(existsSync(`${path}.ts`) ? `${path}.ts` : join(path, 'index.ts'));
  }

  const own = locate(context.filename);
  const report = (node, messageId, data) => context.report({ node, messageId, data: { folder: own.folder, ...data } });
  if (own.row < 0) return { Program: (node) => report(node, 'unlisted') };

  function checkImport(node, name, typesOnly) {
    const target = targetOf(name);
    if (own.row === 0 && target?.row !== 0) report(node, 'first');
    else if (target && (target.row < 0 || target.row > own.row)) report(node, 'order', { other: target.folder });
    else if (CDK_PACKAGES.test(name) && own.folder !== 'infra') report(node, 'cdk');
    else if (!own.doesIo && !typesOnly && (target?.doesIo ?? IO_PACKAGES.test(name)))
      report(node, 'io', { what: name });
  }

  const readsClock = (node) => own.doesIo || report(node, 'io', { what: context.sourceCode.getText(node) });
  return {
    'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration[source]': (node) =>
      checkImport(node, String(node.source.value), (node.importKind ?? node.exportKind) === 'type'),
    TSImportType: (node) => checkImport(node, node.source.value, true),
    "NewExpression[callee.name='Date'][arguments.length=0]": readsClock,
    "MemberExpression[object.name='Date'][property.name='now']": readsClock,
    Program(node) {
      if (own.doesIo) return;
      for (const { identifier } of context.sourceCode.getScope(node).through) {
        if (IO_GLOBALS.has(identifier.name)) report(identifier, 'io', { what: identifier.name });
      }
    },
  };
}

export const layoutRule = { meta: { type: 'problem', schema: [{ type: 'object' }], messages }, create };
