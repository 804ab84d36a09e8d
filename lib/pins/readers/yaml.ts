import { isAlias, isMap, isNode, isScalar, isSeq, parseAllDocuments, type Scalar, type YAMLMap } from 'yaml';
import { attempt, MAX_NESTING, TOO_DEEP, UnreadableFile, type SourceFile } from '../source';
import { dictionary, itemsOf, listOf, NULL, type Lazy, type Value } from '../value';

/** The documents of a YAML or JSON file, or of a part of a file. An alias shares its anchor's value, and so its pin. */
export function readDocuments(source: SourceFile, from = 0, to = source.text.length): Value[] {
  const text = source.text.slice(from, to);
  const anchors = new Map<string, Value>();
  const offsetOf = (node: unknown): number => from + (isNode(node) ? (node.range?.[0] ?? 0) : 0);
  const refuse = (reason: string, offset: number): UnreadableFile =>
    new UnreadableFile(reason, source.placeAt(offset).line);

  function scalar(node: Scalar): Value {
    const { value, range } = node;
    const at = source.placeAt(offsetOf(node));
    if (value === null) return NULL;
    if (typeof value === 'boolean') return { type: 'bool', value, at };
    const written = (node.source ?? '').trim();
    const inside = text.slice(range?.[0], range?.[1]).lastIndexOf(written);
    const documents = node.type === 'BLOCK_LITERAL' ? () => embedded(node) : undefined;
    if (inside < 0) return { type: 'text', text: written, at, documents };
    const start = offsetOf(node) + inside;
    return {
      type: 'text',
      text: written,
      at: source.placeAt(start),
      start,
      bare: typeof value === 'number',
      documents,
    };
  }

  /** A block of text may be YAML itself, as a Kustomize patch is. */
  function embedded({ range }: Scalar): Value[] {
    const documents = attempt(() =>
      readDocuments(source, from + text.indexOf('\n', range?.[0]) + 1, from + (range?.[1] ?? 0)),
    );
    return Array.isArray(documents) ? documents : [];
  }

  function map(node: YAMLMap, depth: number): Value {
    const entries = new Map<string, Lazy>();
    const merged: Value[] = [];
    for (const pair of node.items) {
      const value = convert(pair.value, depth + 1);
      const key = isScalar(pair.key) ? pair.key.source : undefined;
      if (key === '<<') merged.push(...(value.type === 'list' ? itemsOf(value) : [value]));
      else if (key === undefined) continue;
      else if (entries.has(key) && key !== '//') throw refuse(`${key} is set twice`, offsetOf(pair.key));
      else entries.set(key, () => value);
    }
    for (const other of merged) {
      if (other.type === 'map')
        for (const [key, value] of other.entries) if (!entries.has(key)) entries.set(key, value);
    }
    return { type: 'map', entries, at: source.placeAt(offsetOf(node)) };
  }

  function convert(node: unknown, depth: number): Value {
    if (depth > MAX_NESTING) throw refuse(TOO_DEEP, offsetOf(node));
    if (isAlias(node)) {
      const value = anchors.get(node.source);
      if (!value) throw refuse(`the alias *${node.source} has no anchor`, offsetOf(node));
      return value;
    }
    let value = NULL;
    if (isScalar(node)) value = scalar(node);
    else if (isMap(node)) value = map(node, depth);
    else if (isSeq(node)) value = listOf(node.items.map((item) => convert(item, depth + 1)));
    // CloudFormation's `!Ref Name` is short for `{ Ref: Name }`.
    const [inner, call] = [value, isNode(node) && /^!([A-Z]\w*)$/.exec(node.tag ?? '')?.[1]];
    if (call) value = dictionary({ [call]: () => inner }, source.placeAt(offsetOf(node)));
    if (isNode(node) && node.anchor) anchors.set(node.anchor, value);
    return value;
  }

  // The library needs seconds to give up on a long run of brackets.
  const run = new RegExp(`(?:[[{]\\s*){${MAX_NESTING + 1}}|(?:- ){${MAX_NESTING + 1}}`).exec(text);
  if (run) throw refuse(TOO_DEEP, from + run.index);

  // Its own search for repeated keys is quadratic.
  return parseAllDocuments(text, { uniqueKeys: false, prettyErrors: false, logLevel: 'silent' }).map((document) => {
    const [error] = document.errors;
    if (!error) return convert(document.contents, 0);
    const reason = error.code === 'RESOURCE_EXHAUSTION' ? TOO_DEEP : `the file does not parse: ${error.message}`;
    throw refuse(reason, from + Math.min(error.pos[0], text.trimEnd().length));
  });
}
