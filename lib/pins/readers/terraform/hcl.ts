import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Language, Parser, type Node } from 'web-tree-sitter';
import { SECOND } from '../../../model/time';
import { refuseUndecoded, UnreadableFile, type SourceFile } from '../../source';
import type { Span } from '../../value';
import { Converter, partsOf } from './hcl-tree';
import type { Block, Body, Expr } from './syntax';

/** Recovering from errors can take the parser minutes on a file that is not HCL at all. */
const PARSE_LIMIT = 5 * SECOND;

/** Beside the bundle, or in node_modules when run from source. */
function wasm(path: string): Buffer {
  const bundled = join(__dirname, basename(path));
  return readFileSync(existsSync(bundled) ? bundled : join(__dirname, '../../../../node_modules', path));
}

let loading: Promise<Parser> | undefined;

export function loadParser(): Promise<Parser> {
  return (loading ??= (async () => {
    await Parser.init({ wasmBinary: wasm('web-tree-sitter/web-tree-sitter.wasm') });
    const language = await Language.load(wasm('@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm'));
    return new Parser().setLanguage(language);
  })());
}

function firstError(root: Node): Node {
  // The grammar lets a string run on past its line, and stumbles only later.
  const unclosed = root
    .descendantsOfType('quoted_template_start')
    .find(
      ({ nextSibling: next, startPosition: { row } }) =>
        next?.type === 'template_literal' &&
        (next.nextSibling ?? next).endPosition.row > row &&
        next.nextSibling?.type !== 'template_interpolation',
    );
  if (unclosed) return unclosed;
  let node = root;
  for (;;) {
    const inner = node.children.find((child) => child.hasError || child.isMissing);
    if (!inner) return node;
    node = inner;
  }
}

function parse<T>(
  parser: Parser,
  source: SourceFile,
  text: string,
  shift: number,
  read: (converter: Converter, body?: Node) => T,
): T {
  const deadline = performance.now() + PARSE_LIMIT;
  const tree = parser.parse(`${text}\n`, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) parser.reset();
  try {
    // A template from a JSON file is only a part of that file, which has been looked at as JSON.
    if (text === source.text)
      refuseUndecoded(source, (at) => tree?.rootNode.descendantForIndex(at, at + 1)?.type === 'comment');
    if (!tree) throw new UnreadableFile(`the file did not parse within ${PARSE_LIMIT / SECOND} seconds`);
    const converter = new Converter(source, shift);
    const root = tree.rootNode;
    const [body] = partsOf(root);
    if (root.hasError || (body && body.type !== 'body')) {
      throw new UnreadableFile('the file does not parse as HCL', converter.at(firstError(root)).line);
    }
    return read(converter, body);
  } finally {
    tree?.delete();
  }
}

export function readHclBlocks(
  parser: Parser,
  source: SourceFile,
  wanted: (type: string, labels: readonly string[]) => boolean,
): Block[] {
  return parse(parser, source, source.text, 0, (converter, body) => converter.blocks(partsOf(body), wanted));
}

export function readHclArguments(parser: Parser, source: SourceFile): Body {
  return parse(parser, source, source.text, 0, (converter, body) => converter.body(partsOf(body)));
}

/** A Terragrunt file has arguments beside its blocks. */
export interface HclFile {
  readonly blocks: readonly Block[];
  readonly body: Body;
}

export function readHclFile(parser: Parser, { source, from, to }: Span, wanted: (type: string) => boolean): HclFile {
  return parse(parser, source, source.text.slice(from, to), from, (converter, body) => {
    const parts = partsOf(body);
    return {
      blocks: converter.blocks(
        parts.filter(({ type }) => type === 'block'),
        wanted,
      ),
      body: converter.body(parts.filter(({ type }) => type !== 'block')),
    };
  });
}

/** A string of a `.tf.json` file, which may hold interpolations. `start` is the offset of its first character. */
export function readHclTemplate(parser: Parser, source: SourceFile, text: string, start: number): Expr | undefined {
  return parse(parser, source, `x="${text}"`, start - 'x="'.length, (converter, body) =>
    converter.body(partsOf(body)).get('x'),
  );
}
