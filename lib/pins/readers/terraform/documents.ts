/** The files that Terraform reads, and the YAML and JSON in them and in heredocs. */
import { basename, dirname, relative, resolve, sep } from 'node:path';
import ignore from 'ignore';
import type { Parser } from 'web-tree-sitter';
import { remembered } from '../../../model/collections';
import type { Place } from '../../result';
import { attempt, UnreadableFile } from '../../source';
import {
  computed,
  listOf,
  member,
  NULL,
  sliceOf,
  textOf,
  unknown,
  withTexts,
  type Span,
  type Text,
  type Value,
} from '../../value';
import type { Reading } from '..';
import { readDocuments } from '../yaml';
import { evaluate, type Scope } from './evaluate';
import type { Call } from './functions';
import { readHclTemplate } from './hcl';
import type { Expr } from './syntax';

const BRACES = String.raw`\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}`;
const INTERPOLATION = new RegExp(String.raw`(?<!\$)\$${BRACES}`, 'g');
const DIRECTIVE = new RegExp(String.raw`%${BRACES}|(?<=^[ \t]{0,80})\$${BRACES}(?=[ \t]*\r?$)`, 'gm');
/** Stands in for each character of an interpolation, so that the YAML around it parses and no offset moves. */
const MASK = '¤';

export class Documents {
  private readonly parsed = new Map<string, readonly Value[]>();
  private readonly templates = new Map<string, Expr>();
  private readonly listings = new Map<string, string[]>();

  constructor(
    private readonly reading: Reading,
    private readonly parser: Parser,
  ) {}

  /** A heredoc or a file as a value. With a scope it is a template. */
  textOf(span: Span, scope?: Scope): Value {
    const { source, from, to } = span;
    const raw = source.text.slice(from, to);
    const [text, start] = [raw.trim(), from + raw.length - raw.trimStart().length];
    const at = source.placeAt(start);
    const fills = /[$%]\{/.test(raw) ? scope : undefined;
    const documents = (): readonly Value[] => {
      const written = remembered(this.parsed, `${source.file}@${from} ${String(!fills)}`, () =>
        this.parse(span, !!fills, at),
      );
      return fills
        ? written.map((document) => withTexts(document, (masked) => this.fill(masked, span, fills)))
        : written;
    };
    if (!fills && !text.includes('\n')) return { type: 'text', text, at, start, span, documents };
    const reason = fills ? 'a text with interpolations is not evaluated' : 'it is a text of several lines';
    return { ...unknown(`${at.file}@${from}`, reason, at), span, documents };
  }

  private parse({ source, from, to }: Span, isTemplate: boolean, at: Place): Value[] {
    const raw = source.text.slice(from, to);
    const masked = isTemplate
      ? raw
          .replace(DIRECTIVE, (part) => part.replace(/./g, ' '))
          .replace(INTERPOLATION, ({ length }) => MASK.repeat(length))
      : raw;
    const documents = attempt(() => readDocuments({ ...source, text: source.text.slice(0, from) + masked }, from, to));
    if (!(documents instanceof UnreadableFile)) return documents;
    return [unknown(raw, `at ${at.file}:${documents.line ?? at.line}, ${documents.message}`, at)];
  }

  private fill(masked: Text, { source }: Span, scope: Scope): Value {
    const { text, start, at } = masked;
    if (!text.includes(MASK)) return masked;
    if (start === undefined) return unknown(`${at.file}:${at.line}`, 'a text with interpolations is not evaluated', at);
    const raw = source.text.slice(start, start + text.length);
    const expr = remembered(this.templates, `${source.file}@${start}`, (): Expr => {
      const parts = [...text.matchAll(new RegExp(`${MASK}+|[^${MASK}]+`, 'g'))].map(({ 0: part, index }): Expr => {
        if (!part.startsWith(MASK)) return { type: 'value', value: sliceOf(masked, index, index + part.length) };
        const inner = attempt(() =>
          readHclTemplate(this.parser, source, raw.slice(index, index + part.length), start + index),
        );
        return inner && !(inner instanceof UnreadableFile)
          ? inner
          : { type: 'value', value: unknown(raw, 'the template does not parse', at) };
      });
      return { type: 'template', parts, at };
    });
    const value = evaluate(expr, scope);
    // As in `terms: ${jsonencode(var.terms)}`.
    return value.type === 'unknown' ? (value.documents?.()[0] ?? value) : value;
  }

  /** A file's whole text, or why it is not to be had. */
  spanOf(path: string): Span | string {
    const { files } = this.reading;
    const source = files.mayFollow(path) && attempt(() => files.open(path));
    if (!source) return `${basename(path)} is outside the repository`;
    return source instanceof UnreadableFile
      ? source.message.replace('the file', files.nameOf(path))
      : { source, from: 0, to: source.text.length };
  }

  /** The functions that touch files. A relative path starts at `folder`. */
  call(name: string, { args, at }: Call, folder: string, scope: Scope): Value | undefined {
    if (!/^(file|templatefile|fileset|abspath|dirname|basename)$/.test(name)) return undefined;
    const [first = NULL, second] = [args[0]?.(), args[1]];
    const written = textOf(first);
    if (written === undefined) return first.type === 'text' ? undefined : first;
    const path = resolve(folder, written);
    if (name === 'fileset') return this.matching(path, textOf(second?.() ?? NULL), at);
    if (!name.endsWith('file'))
      return computed(name === 'abspath' ? path : (name === 'dirname' ? dirname : basename)(written), at);

    const span = this.spanOf(path);
    if (typeof span === 'string') return unknown(path, span, at);
    if (name === 'file') return this.textOf(span);
    this.reading.rendered.add(path);
    const lookUp = (key: string): Value =>
      member(second?.() ?? NULL, key) ?? unknown(key, `the template is not given ${key}`, at);
    return this.textOf(span, { world: scope.world, host: scope.host, lookUp });
  }

  private matching(folder: string, pattern: string | undefined, at: Place): Value | undefined {
    const { files } = this.reading;
    if (pattern === undefined || /\{|\.\./.test(pattern) || !files.mayFollow(folder)) return undefined;
    const wanted = ignore({ ignorecase: false }).add(`/${pattern.replace(/^\.?\//, '')}`);
    const names = remembered(this.listings, folder, () => files.quietly(() => files.list(folder, [sep])))
      .map((path) => relative(folder, path).split(sep).join('/'))
      .filter((name) => ignore.isPathValid(name) && wanted.ignores(name));
    return listOf(names.map((name) => computed(name, at)));
  }
}
