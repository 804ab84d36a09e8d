import { isAlias, isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseAllDocuments, visit } from 'yaml';
import type { Document, ErrorCode, Scalar, YAMLError, YAMLMap } from 'yaml';
import { groupBy } from '../model/collections';
import { messageOf } from '../model/errors';
import type { Path, Problem } from './problems';

export interface ParsedYaml {
  /** Every scalar is the text that was typed, or null. */
  readonly value: unknown;
  readonly problems: readonly Problem[];
  /** False when the syntax is too broken for the value to mean anything. */
  readonly readable: boolean;
  /** The line of a key, or of its nearest parent that is in the file. */
  lineOf(path: Path): number;
}

const QUOTE_STAR = "A value that starts with * needs quotes, such as '*-prod'.";
const INDENT = "Line up keys of the same level, and quote a value that contains ': '.";

const SYNTAX_FIXES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'This line is indented with a tab. YAML needs spaces.',
  BAD_ALIAS: QUOTE_STAR,
  TAG_RESOLVE_FAILED: 'A value that starts with ! needs quotes. Patterns have no negation.',
  BLOCK_AS_IMPLICIT_KEY: `This is not valid YAML. ${INDENT}`,
  MULTILINE_IMPLICIT_KEY: 'This is not valid YAML. Each key needs a colon and a space after it.',
};

/** Each alias costs a search of the document. The library also limits how often one anchor is repeated. */
const MOST_ALIASES = 1000;
const TOO_MANY_ALIASES = 'The file repeats its anchors too often. Use fewer aliases, or write their values out.';

function syntaxText({ code, message }: YAMLError): string {
  return SYNTAX_FIXES[code] ?? `This is not valid YAML: ${message}.`;
}

/** The library's own check compares every pair of keys, which takes minutes for a large mapping. */
function repeatedKeys({ items }: YAMLMap): Scalar[] {
  const keys = items.flatMap(({ key }) => (isScalar(key) ? [key] : []));
  return [...groupBy(keys, ({ value }) => value).values()].flatMap((same) => same.slice(1));
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const key of path) {
    if (isAlias(node)) node = node.resolve(document);
    let marker: unknown;
    if (isSeq(node) && typeof key === 'number') {
      marker = node = node.items[key];
    } else if (isMap(node) && typeof key === 'string') {
      const pair = node.items.findLast((item) => isScalar(item.key) && item.key.value === key);
      [marker, node] = [pair?.key, pair?.value];
    }
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

const isEmpty = ({ contents, errors }: Document): boolean =>
  errors.length === 0 && (contents === null || (isScalar(contents) && contents.value === null));

export function readYaml(text: string): ParsedYaml {
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => Math.max(1, lineCounter.linePos(offset).line);
  const at = (offset: number | undefined, text: string): Problem => ({ path: [], line: lineAt(offset), text });
  const documents = parseAllDocuments(text, {
    lineCounter,
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'silent',
  });
  const [document, second] = documents.filter((candidate) => !isEmpty(candidate));
  if (!document) return { value: null, problems: [], readable: true, lineOf: () => 1 };

  const errors = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
  const tabs = errors.filter(({ code }) => code === 'TAB_AS_INDENT');
  // One slip in the syntax sets off errors on the lines after it, which would only mislead.
  const slips = tabs.length > 0 ? tabs : errors.slice(0, 1);
  const fatal = slips.map((error) => at(error.pos[0], syntaxText(error)));
  if (second) fatal.push(at(second.range[0], 'A second YAML document starts here. Remove the --- line.'));

  const duplicates: Problem[] = [];
  const anchors = new Set<string | undefined>();
  let aliases = 0;
  visit(document, {
    Alias(_, { source, range }) {
      if (slips.length === 0 && !anchors.has(source)) fatal.push(at(range?.[0], QUOTE_STAR));
      if (++aliases === MOST_ALIASES + 1) fatal.push(at(range?.[0], TOO_MANY_ALIASES));
    },
    Collection(_, node) {
      anchors.add(node.anchor);
      for (const { source = '', range } of isMap(node) ? repeatedKeys(node) : []) {
        duplicates.push(at(range?.[0], `${source} is set twice. Keep one, or merge them.`));
      }
    },
    Scalar(_, scalar, parents) {
      anchors.add(scalar.anchor);
      const inTags = parents.some((pair) => isPair(pair) && isScalar(pair.key) && pair.key.value === 'tags');
      const blank = scalar.value === null && !(inTags && scalar.source);
      if (!blank && typeof scalar.value !== 'symbol') scalar.value = scalar.source;
    },
  });

  let value: unknown;
  try {
    if (fatal.length === 0) value = document.toJS();
  } catch (error) {
    fatal.push(
      at(0, error instanceof ReferenceError ? TOO_MANY_ALIASES : `This is not valid YAML: ${messageOf(error)}.`),
    );
  }
  return {
    value,
    problems: [...fatal, ...(slips.length > 0 ? [] : duplicates)],
    readable: fatal.length === 0,
    lineOf: (path) => lineAt(offsetOf(document, path)),
  };
}
