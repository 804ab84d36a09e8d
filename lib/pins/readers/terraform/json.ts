import type { Parser } from 'web-tree-sitter';
import { refuseUndecoded, sourceFileOf, UnreadableFile, type SourceFile } from '../../source';
import { itemsOf, NULL, unknown, type Dictionary, type Text, type Value } from '../../value';
import { readDocuments } from '../yaml';
import { readHclTemplate } from './hcl';
import { objectOf, type Block, type Body, type Expr } from './syntax';

const LABELS: Readonly<Record<string, number>> = {
  resource: 2,
  data: 2,
  module: 1,
  variable: 1,
  output: 1,
  provider: 1,
  locals: 0,
};

function rootOf(source: SourceFile): Dictionary {
  refuseUndecoded(source);
  const [root = NULL] = readDocuments(source);
  if (root.type !== 'map') throw new UnreadableFile('the file does not hold a JSON object', 1);
  return root;
}

function templateOf(parser: Parser, source: SourceFile, { text, start, at }: Text): Expr {
  // Escapes shift the offsets, so the literals of such a string keep their line and cannot be edited.
  const within = start === undefined ? { ...sourceFileOf(at.file, Buffer.from(text)), placeAt: () => at } : source;
  try {
    const expr = readHclTemplate(parser, within, text, start ?? NaN);
    if (expr) return expr;
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
  }
  return { type: 'value', value: unknown(text, 'the template does not parse', at) };
}

export function readJsonArguments(source: SourceFile): Body {
  return new Map([...rootOf(source).entries].map(([name, value]) => [name, { type: 'value', value: value() }]));
}

export function readJsonBlocks(
  parser: Parser,
  source: SourceFile,
  wanted: (type: string, labels: readonly string[]) => boolean,
): Block[] {
  function bodyOf({ entries }: Dictionary): Body {
    return new Map([...entries].flatMap(([key, value]) => (key === '//' ? [] : [[key, exprOf(value())]])));
  }
  function exprOf(value: Value): Expr {
    if (value.type === 'map') return objectOf(bodyOf(value), value.at);
    if (value.type === 'list') return { type: 'tuple', items: itemsOf(value).map(exprOf) };
    return value.type === 'text' && value.text.includes('${')
      ? templateOf(parser, source, value)
      : { type: 'value', value };
  }
  function blocksOf(type: string, labels: readonly string[], value: Value): Block[] {
    if (value.type !== 'map') return itemsOf(value).flatMap((item) => blocksOf(type, labels, item));
    if (labels.length < (LABELS[type] ?? 0)) {
      return [...value.entries].flatMap(([label, inner]) => blocksOf(type, [...labels, label], inner()));
    }
    return wanted(type, labels) ? [{ type, labels, body: bodyOf(value), at: value.at }] : [];
  }
  // YAML's aliases would be expanded here without bound, and JSON has none.
  const root = rootOf(source);
  try {
    JSON.parse(source.text);
  } catch (error) {
    const offset = Number(/position (\d+)/.exec(String(error))?.[1] ?? 0);
    throw new UnreadableFile('the file does not parse as JSON', source.placeAt(offset).line);
  }
  return [...root.entries].flatMap(([type, value]) => blocksOf(type, [], value()));
}
