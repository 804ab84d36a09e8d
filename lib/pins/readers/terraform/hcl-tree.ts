import type { Node } from 'web-tree-sitter';
import { MAX_NESTING, TOO_DEEP, UnreadableFile, type SourceFile } from '../../source';
import { NULL, unknown } from '../../value';
import { constant, objectOf, type Block, type Body, type Expr } from './syntax';

const PUNCTUATION = /^comment$|_(start|end)$|^strip_marker$/;
export const partsOf = (node: Node | undefined): Node[] =>
  node?.namedChildren.filter(({ type }) => !PUNCTUATION.test(type)) ?? [];

/** Turns the parser's tree into plain data. `shift` is added to its offsets to give those of the file, or is NaN. */
export class Converter {
  private depth = 0;

  constructor(
    private readonly source: SourceFile,
    private readonly shift: number,
  ) {}

  at(node: Node): Block['at'] {
    return this.source.placeAt(node.startIndex + this.shift);
  }

  private nested<T>(node: Node, convert: () => T): T {
    if (++this.depth > MAX_NESTING) throw new UnreadableFile(TOO_DEEP, this.at(node).line);
    const result = convert();
    this.depth--;
    return result;
  }

  private opaque(node: Node, what: string): Expr {
    const at = this.at(node);
    return { type: 'value', value: unknown(`${at.file}@${node.startIndex}`, `${what} is not understood`, at) };
  }

  private literal(node: Node, raw: string, skip: number, bare?: boolean): Expr {
    const text = raw.replace(/\\(["\\])/g, '$1');
    const start = text === raw && !Number.isNaN(this.shift) ? node.startIndex + this.shift + skip : undefined;
    return { type: 'value', value: { type: 'text', text, at: this.at(node), start, bare } };
  }

  /** A term, and the attributes and indexes that the grammar lists after it. */
  private chain(parent: Node, [first, ...steps]: readonly Node[]): Expr {
    if (!first) return this.opaque(parent, 'this expression');
    if (steps.length > MAX_NESTING) throw new UnreadableFile(TOO_DEEP, this.at(parent).line);
    return this.steps(this.term(first), steps);
  }

  private steps(start: Expr, steps: readonly Node[]): Expr {
    return steps.reduce<Expr>((of, step) => {
      const at = this.at(step);
      const [inner] = partsOf(step);
      if (step.type === 'get_attr') return { type: 'index', of, key: constant(inner?.text ?? '', at) };
      if (step.type === 'splat') {
        const value = this.steps({ type: 'name', name: '*', at }, partsOf(inner));
        return { type: 'for', valueName: '*', over: { type: 'call', name: '[*]', args: [of], at }, value, at };
      }
      const [key] = partsOf(inner);
      return { type: 'index', of, key: key ? this.term(key) : constant(step.text.slice(1), at) };
    }, start);
  }

  private operation(node: Node): Expr {
    const children = node.children.filter(({ type }) => type !== 'comment');
    const split = children.findIndex(({ isNamed, type }) => !isNamed && type !== '(' && type !== ')');
    const sides = [children.slice(0, split), children.slice(split + 1)].filter((side) => side.length > 0);
    const args = sides.map((side) =>
      this.chain(
        node,
        side.filter(({ isNamed }) => isNamed),
      ),
    );
    return { type: 'call', name: children[split]?.type ?? '', args, at: this.at(node) };
  }

  private template(node: Node): Expr {
    const at = this.at(node);
    const parts: Expr[] = [];
    // The grammar leaves spaces out of its literals, so the text is taken from between the interpolations.
    let from = 1;
    const { text, startIndex } = node;
    for (const part of partsOf(node)) {
      if (part.type === 'template_directive') return this.opaque(node, 'a template directive');
      if (part.type !== 'template_interpolation') continue;
      if (part.startIndex - startIndex > from) parts.push(constant(text.slice(from, part.startIndex - startIndex), at));
      parts.push(this.chain(part, partsOf(part)));
      from = part.endIndex - startIndex;
    }
    if (from < text.length - 1) parts.push(constant(text.slice(from, -1), at));
    return { type: 'template', parts, at };
  }

  private loop(node: Node): Expr {
    const [intro, ...rest] = partsOf(node);
    const head = partsOf(intro);
    const names = head.slice(0, -1).map(({ text }) => text);
    const [first, second] = rest.filter(({ type }) => type === 'expression').map((part) => this.term(part));
    const filter = rest.find(({ type }) => type === 'for_cond');
    if (!first || rest.some(({ type }) => type === 'ellipsis')) return this.opaque(node, 'a grouping for expression');
    return {
      type: 'for',
      keyName: names.at(-2),
      valueName: names.at(-1) ?? '',
      over: this.chain(node, head.slice(-1)),
      key: second && first,
      value: second ?? first,
      filter: filter && this.chain(filter, partsOf(filter)),
      at: this.at(node),
    };
  }

  private entry(node: Node): [Expr, Expr] {
    const [key, value] = partsOf(node);
    const name = key?.text ?? '';
    const keyExpr = key && !/^[\p{L}_][\p{L}\d_-]*$/u.test(name) ? this.term(key) : constant(name, this.at(node));
    return [keyExpr, this.chain(node, value ? [value] : [])];
  }

  term(node: Node): Expr {
    switch (node.type) {
      case 'expression':
      case 'literal_value':
      case 'collection_value':
      case 'template_expr':
      case 'for_expr':
      case 'operation': {
        const parts = partsOf(node);
        const convert = (): Expr => this.chain(node, parts);
        return parts[0]?.type === 'expression' ? this.nested(node, convert) : convert();
      }
      case 'string_lit':
        return this.literal(node, node.text.slice(1, -1), 1);
      case 'numeric_lit':
        return this.literal(node, node.text, 0, true);
      case 'bool_lit':
        return { type: 'value', value: { type: 'bool', value: node.text === 'true', at: this.at(node) } };
      case 'null_lit':
        return { type: 'value', value: NULL };
      case 'variable_expr':
        return { type: 'name', name: node.text, at: this.at(node) };
      default:
        return this.nested(node, () => this.compound(node));
    }
  }

  private compound(node: Node): Expr {
    const at = this.at(node);
    const parts = partsOf(node);
    switch (node.type) {
      case 'tuple':
        return { type: 'tuple', items: parts.map((part) => this.term(part)) };
      case 'object':
        return { type: 'object', entries: parts.map((part) => this.entry(part)), at };
      case 'conditional': {
        const [test, then, otherwise] = parts.map((part) => this.term(part));
        return test && then && otherwise ? { type: 'if', test, then, otherwise } : this.opaque(node, 'this condition');
      }
      case 'function_call': {
        const given = partsOf(parts[1]);
        const args = given.filter(({ type }) => type !== 'ellipsis').map((part) => this.term(part));
        return { type: 'call', name: parts[0]?.text ?? '', args, spread: args.length < given.length, at };
      }
      case 'binary_operation':
      case 'unary_operation':
        return this.operation(node);
      case 'quoted_template':
        return this.template(node);
      case 'heredoc_template': {
        const start = node.startIndex + this.shift;
        const [from, to] = [start + node.text.indexOf('\n') + 1, start + node.text.lastIndexOf('\n')];
        return { type: 'heredoc', source: this.source, from, to };
      }
      case 'for_tuple_expr':
      case 'for_object_expr':
        return this.loop(node);
      default:
        return this.opaque(node, 'this expression');
    }
  }

  private header(node: Node): { type: string; labels: string[]; inner?: Node } {
    const parts = partsOf(node);
    const [type = '', ...labels] = parts.flatMap((part) => (part.type === 'body' ? [] : part.text.replaceAll('"', '')));
    return { type, labels, inner: parts.find((part) => part.type === 'body') };
  }

  body(parts: readonly Node[]): Body {
    const body = new Map<string, Expr>();
    for (const part of parts) {
      const at = this.at(part);
      if (part.type === 'attribute') {
        const [name, ...value] = partsOf(part);
        const key = name?.text ?? '';
        if (body.has(key)) throw new UnreadableFile(`${key} is set twice`, at.line);
        body.set(key, this.chain(part, value));
        continue;
      }
      const { type, labels, inner } = this.header(part);
      const nested = this.nested(part, () => this.body(partsOf(inner)));
      const [name = '', over, content] = [labels[0], nested.get('for_each'), nested.get('content')];
      if (type === 'dynamic' && over && content?.type === 'tuple' && content.items[0]) {
        const iterator = nested.get('iterator');
        const valueName = iterator?.type === 'name' ? iterator.name : name;
        body.set(name, { type: 'for', valueName, over, value: content.items[0], dynamic: true, at });
      } else {
        const earlier = body.get(type);
        body.set(type, {
          type: 'tuple',
          items: [...(earlier?.type === 'tuple' ? earlier.items : []), objectOf(nested, at)],
        });
      }
    }
    return body;
  }

  blocks(parts: readonly Node[], wanted: (type: string, labels: readonly string[]) => boolean): Block[] {
    return parts.flatMap((part) => {
      if (part.type !== 'block') {
        this.chain(part, partsOf(part).slice(1));
        throw new UnreadableFile('the file does not parse: an argument stands outside any block', this.at(part).line);
      }
      const { type, labels, inner } = this.header(part);
      return wanted(type, labels) ? { type, labels, body: this.body(partsOf(inner)), at: this.at(part) } : [];
    });
  }
}
