/** Where a literal stands in a file of any format, as far as its line and the indentation above it can tell. */
import { remembered, unique } from '../../model/collections';
import type { PinKind } from '../result';
import type { SourceFile } from '../source';
import type { Text } from '../value';
import { platformOf } from '../vocabulary';

/** Minified files have lines of any length. */
const REACH = 300;

const STRING = String.raw`"(?:[^"\\\n]|\\.){0,2000}"|(?<!\w)'(?:[^'\\\n]|\\.){0,2000}'`;
const LINE_COMMENT = String.raw`(?<![^\s,;])(?:#|//)[^\n]*|(?<=^[ \t]{0,80});[^\n]*`;
const upTo = (end: string): string => String.raw`[^]*?(?:${end}|(?![^]))`;
const commentsOr = (...blocks: readonly string[]): RegExp =>
  new RegExp(`(${[...blocks, LINE_COMMENT].join('|')})|${STRING}`, 'gm');
const COMMENTS: readonly (readonly [name: RegExp, RegExp])[] = [
  [/\.py$/, commentsOr(String.raw`(?<=^[ \t]{0,80})"""${upTo('"""')}`)],
  [
    /\.(tf|tofu|tfvars|hcl|[cm]?[jt]sx?|go|java|kt|cs|json[c5]|(j|lib)sonnet|bicep|groovy|nix|cue)$/,
    commentsOr(
      String.raw`(?<![\w"'*.}])/\*${upTo(String.raw`\*/`)}`,
      String.raw`\bdescription\s*=\s*<<-?(?<end>\w+)${upTo(String.raw`^\s*\k<end>\b`)}`,
    ),
  ],
  [/\.(j2|jinja2?)$/, commentsOr(String.raw`(?<![$\{])\{#${upTo(String.raw`#\}`)}`)],
  [/\.xml$/, commentsOr(`<!--${upTo('-->')}`)],
  [/^/, commentsOr(String.raw`\{\{-? ?/\*${upTo(String.raw`\*/`)}`)],
];

export interface Spot {
  readonly literal: Text;
  /** Its line, on either side of it. */
  readonly before: string;
  readonly after: string;
  /** What stands between it and the last bracket or comma, such as `version: "`. */
  readonly lead: string;
  /** The name that it is given. For a `default` or a `value`, that is the name of the variable or the entry. */
  readonly key: string;
  /** What opens each block, call or map that it is in, from the inside out. */
  readonly scopes: readonly string[];
  /** The other lines of its own entry. */
  readonly siblings: readonly string[];
  readonly page: Page;
}

/** Splits a line at its brackets: what opens each that is still open, and the parts of the innermost. */
function bracketsOf(line: string): { openers: string[]; parts: string[] } {
  const stack: string[][] = [['']];
  for (const piece of line.split(/([[\](){},;])/)) {
    const parts = stack.at(-1) ?? [];
    if (/^[[({]$/.test(piece)) stack.push(['']);
    else if (/^[,;]$/.test(piece)) parts.push('');
    else if (/^[\])}]$/.test(piece) && stack.length > 1) {
      const inner = stack.pop() ?? [];
      // As in `config.get("version") || "1.35"`, whose key is inside the brackets.
      const outer = stack.at(-1) ?? [];
      outer.push(`${outer.pop() ?? ''} ${inner[0] ?? ''} `);
    } else parts.push((parts.pop() ?? '') + piece);
  }
  return {
    openers: stack
      .slice(0, -1)
      .map((parts) => parts.at(-1) ?? '')
      .toReversed(),
    parts: stack.at(-1) ?? [],
  };
}

/** The name in what opens a block or leads to a value: `x` in `x =`, `"x":`, `const x: string =`, `--x` or `variable "x"`. */
export function nameIn(text: string): string {
  const header = /^\s*(?:(?:resource|data)\s+"([\w-]+)"|(?:variable|param|output)\s+"?([\w-]+))/.exec(text);
  const plain = text.replace(
    /(?<!:):\s*[\w.<>?]+\s*=|\s+(string|str|or)\b|<<-?\w+|\b(\w+\.)?(String|Some|Ptr)\s*$/g,
    ' ',
  );
  return header?.[1] ?? header?.[2] ?? plain.match(/\w(?:[\w./-]|::|:(?=[a-z]))*/g)?.at(-1) ?? '';
}

const NO_NAME = /^(default|default_?value|(parameter_?)?value|values|\d|)$/i;
const NAMES_ENTRY = /^[\s-]*["']?(?:name|key|ParameterKey)["']?\s*[:=]\s*["']?([\w./[\]-]+)/i;

/** A file with its comments blanked out. */
export class Page {
  private readonly matched = new Map<string, readonly string[]>();
  private named?: readonly [PinKind | undefined];
  private blanked?: string;
  private outline?: { lines: string[]; indents: number[]; parents: number[] };

  constructor(
    readonly source: SourceFile,
    /** A reader has refused it, so its structure is not to be relied on. */
    readonly isRough: boolean,
    readonly isChartTemplate: boolean,
  ) {}

  get text(): string {
    const [, comments = /$^/g] = COMMENTS.find(([name]) => name.test(this.source.file)) ?? [];
    return (this.blanked ??= this.source.text.replace(
      comments,
      (all, comment?: string) => comment?.replace(/./g, ' ') ?? all,
    ));
  }

  /** The different texts that a global pattern matches anywhere in it. */
  matches(pattern: RegExp): readonly string[] {
    return remembered(this.matched, pattern.source, () => unique(this.text.match(pattern) ?? []));
  }

  /** The one platform that its path names, or else its text. */
  get platform(): PinKind | undefined {
    return (this.named ??= [platformOf(this.source.file, this.text)])[0];
  }

  private get layout(): NonNullable<Page['outline']> {
    if (this.outline) return this.outline;
    const lines = this.text.split('\n').map((line) => line.slice(0, REACH).trimEnd());
    const indents = lines.map((line) => (line === '' ? NaN : (/^\s*(- +)*/.exec(line)?.[0].length ?? 0)));
    const open: number[] = [];
    const parents = indents.map((indent, i) => {
      if (Number.isNaN(indent)) return -1;
      while ((indents[open.at(-1) ?? -1] ?? -1) >= indent) open.pop();
      return open[open.push(i) - 2] ?? -1;
    });
    return (this.outline = { lines, indents, parents });
  }

  /** The lines from the one above this upwards, or from the one below downwards. */
  linesFrom(line: number, step: 1 | -1, count: number): string[] {
    const { lines } = this.layout;
    return step > 0
      ? lines.slice(line, line + count)
      : lines.slice(Math.max(0, line - 1 - count), line - 1).toReversed();
  }

  private siblingsOf(row: number): string[] {
    const { lines, indents } = this.layout;
    const own = indents[row] ?? 0;
    const startsEntry = (i: number): boolean => indents[i] === own && /^\s*- /.test(lines[i] ?? '');
    const found: string[] = [];
    for (let i = row - 1; i > row - 12 && !startsEntry(i + 1) && !((indents[i] ?? -1) < own); i--)
      if (indents[i] === own) found.push(lines[i] ?? '');
    for (let i = row + 1; i < row + 12 && !startsEntry(i) && !((indents[i] ?? -1) < own); i++)
      if (indents[i] === own) found.push(lines[i] ?? '');
    return found;
  }

  spotAt(start: number, text: string): Spot {
    const at = this.source.placeAt(start);
    const before = this.text.slice(Math.max(0, start - REACH), start).replace(/^[^]*\n/, '');
    const after = this.text.slice(start + text.length, start + text.length + REACH).replace(/\r?\n[^]*/, '');
    const { openers, parts } = bracketsOf(before);
    const { lines, parents } = this.layout;
    const scopes = [...openers];
    for (let row = parents[at.line - 1] ?? -1; row >= 0 && scopes.length < 20; row = parents[row] ?? -1) {
      const outer = bracketsOf(lines[row] ?? '');
      scopes.push(outer.parts.at(-1) ?? '', ...outer.openers);
    }
    const named = scopes.filter((scope) => /\w/.test(scope));
    const [lead = '', previous = ''] = parts.toReversed();
    const siblings = [
      ...(openers.length > 0 ? parts.slice(0, -1) : []),
      ...(openers.length > 0 ? [after] : this.siblingsOf(at.line - 1)),
    ];

    const entry = /value["']?\s*[:=]/i.test(lead)
      ? siblings.map((line) => NAMES_ENTRY.exec(line.replace(/^["']?\s*,/, ''))?.[1]).find(Boolean)
      : undefined;
    // As in `getenv("VERSION", "1.35")`.
    const argument = /^\s*["'][\w.:/-]+["']\s*$/.test(previous) && !/\w/.test(lead) ? previous : '';
    const own = [lead, entry ?? '', argument].map(nameIn).find((name) => !NO_NAME.test(name));
    const taken = own === undefined ? named.findIndex((scope) => !NO_NAME.test(nameIn(scope))) : -1;
    const key = own ?? nameIn(named[taken] ?? '');
    const bare = /\.(ya?ml|tf|tfvars|hcl)$/.test(at.file) && /(:|\s=)\s+$/.test(before) && /^\d+\.\d+$/.test(text);
    return {
      literal: { type: 'text', text, at, start, bare },
      before,
      after,
      lead,
      key,
      scopes: named,
      siblings,
      page: this,
    };
  }
}
