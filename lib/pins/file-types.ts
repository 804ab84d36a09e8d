/** What a file's name says about the pins that it may hold. */

/** `other` is any configuration or code without a reader of its own, which only the sweep looks at. */
export type FileType = 'config' | 'variables' | 'terragrunt' | 'manifest' | 'other';

const anyOf = (...patterns: readonly RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const NO_CONFIGURATION = anyOf(
  // Documents, and copies that are kept to be read.
  /\.(mdx?|markdown|rst|adoc|org|html?|pdf|docx?|xlsx?|pptx?|ipynb|drawio|excalidraw|cast)$/,
  /^(?!.*version).*\.txt$|^(readme|changelog|changes|license|notice)(\.\w+)?$/,
  /\.(example|sample|bak|backup|orig|patch|diff)$/,
  // What programs write.
  /\.(lock|lockb|sum|log|out|csv|tsv|snap|map|tfstate|tfplan|sarif)$|[.-]lock\.\w+$|\.min\.js$|^cdk\.context\.json$/,
  // Lists of libraries and tools.
  /^(package\.json|go\.mod|pom\.xml|pyproject\.toml|cargo\.toml|\.tool-versions|\.?renovate(rc)?(\.json5?)?)$/,
  // Media, archives, programs and keys.
  /\.(png|jpe?g|gif|svg|ico|webp|mp[34]|mov|woff2?|ttf|eot|s?css|zip|t?gz|tar|xz|bz2|jar|wasm|pyc|exe|so|pem|key|crt)$/,
);

export function fileType(path: string): FileType | undefined {
  const name = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
  if (/\.(tf|tofu)(\.json)?$/.test(name)) return name.startsWith('.') ? undefined : 'config';
  if (/\.tfvars(\.json)?$/.test(name)) return 'variables';
  if (name === 'terragrunt.hcl') return 'terragrunt';
  if (NO_CONFIGURATION.test(name)) return undefined;
  return /\.ya?ml$/i.test(name) ? 'manifest' : 'other';
}

export const isTerraform = (path: string): boolean =>
  ['config', 'variables', 'terragrunt'].includes(fileType(path) ?? '');

const NOT_DEPLOYED = anyOf(
  /(^|\/)(docs?|documentation|website|vendor|\.?venv|site-packages|testdata|__\w+__)\//,
  /(^|\/)src\/test\/|(^|\/)tests?\/(resources|fixtures|data|snapshots)\//,
  /\.(test|spec|d|example|sample)\.\w+$|_(test|spec)\.\w+$|\.bats$|schema\.json$|(^|\/)test_[^/]*\.py$|\.tftest\.\w+$|(^|\/)(tests?|spec|e2e)\/.*\.([cm]?[jt]s|py|rb|go|java|cs|k|rs|kt)$|(^|\/)tests\//,
);

/** Documentation, tests and others' code. They quote versions and deploy none, so the sweep leaves them out. */
export const isQuotation = (file: string): boolean => NOT_DEPLOYED.test(file);

/** Whether a path leads into a folder of examples. */
export const isExample = (path: string): boolean => /(^|\/)(examples?|samples?|fixtures|testdata)(\/|$)/i.test(path);
