/** What HCL, JSON and YAML all evaluate to. A text remembers where it is written, so that it can be edited. */
import type { Place } from './result';
import type { SourceFile } from './source';

/** A stretch of a file. */
export interface Span {
  readonly source: SourceFile;
  readonly from: number;
  readonly to: number;
}

/** A text, known or not, that may be a file in its own right. */
interface Encoded {
  readonly span?: Span;
  /** What it holds, if it is YAML or JSON. */
  readonly documents?: () => readonly Value[];
}

export interface Text extends Encoded {
  readonly type: 'text';
  /** For a number, its digits as they were typed: `1.30` stays `1.30`. */
  readonly text: string;
  readonly at: Place;
  /** The offset of the text in its file. Absent when it is computed or escaped. */
  readonly start?: number;
  /** How many of its first characters are written elsewhere: `al2023@` in `"al2023@${var.release}"`. */
  readonly skip?: number;
  /** Why it is not shown to be the value in force, which keeps it from being edited. */
  readonly unproved?: string;
  /** Written as a number. */
  readonly bare?: boolean;
  readonly owner?: OwnerBlock;
}

export interface Unknown extends Encoded {
  readonly type: 'unknown';
  /** The same for two values that are certainly equal. */
  readonly id: string;
  readonly reason: string;
  readonly at: Place;
  /** It asks the provider for the newest version at each apply, so it is no pin and no gap. */
  readonly floats?: boolean;
  /** For a condition: takes a side, consistently with the sides taken so far. */
  readonly decide?: () => boolean;
  readonly owner?: OwnerBlock;
}

/** Terraform would fail here, unless `try` catches it. */
export interface Fault {
  readonly type: 'fault';
  readonly reason: string;
  /** It follows only from an assumption, which was therefore wrong. */
  readonly assumed?: boolean;
}

export type Lazy = () => Value;

export interface Dictionary {
  readonly type: 'map';
  readonly entries: ReadonlyMap<string, Lazy>;
  readonly at: Place;
  /** What any other key holds, when there may be more. */
  readonly rest?: (key: string) => Value;
}

/** The block from which a name or an id was read: this is how a node group finds its cluster. */
export interface OwnerBlock {
  readonly type: string;
  readonly args: Dictionary;
}

export type Value =
  | Text
  | Unknown
  | Fault
  | Dictionary
  | { readonly type: 'list'; readonly items: readonly Lazy[] }
  | { readonly type: 'bool'; readonly value: boolean; readonly at?: Place }
  | { readonly type: 'null' };

export const NULL: Value = { type: 'null' };

export const bool = (value: boolean): Value => ({ type: 'bool', value });
export const fault = (reason: string): Fault => ({ type: 'fault', reason });
export const computed = (text: string, at: Place): Text => ({ type: 'text', text, at });
export const listOf = (values: readonly Value[]): Value => ({ type: 'list', items: values.map((item) => () => item) });

export function unknown(id: string, reason: string, at: Place): Unknown {
  return { type: 'unknown', id, reason, at };
}

export function dictionary(entries: Readonly<Record<string, Lazy>>, at: Place): Dictionary {
  return { type: 'map', entries: new Map(Object.entries(entries)), at };
}

/** Computes once. A value that needs itself is a fault. */
export function lazy(compute: Lazy): Lazy {
  let value: Value | undefined;
  return () => {
    if (!value) {
      value = fault('it refers to itself');
      value = compute();
    }
    return value;
  };
}

/** Another unknown, which follows from this one. */
export function derived({ id, reason, at, floats }: Unknown, how: string): Unknown {
  return { type: 'unknown', id: `${id}${how}`, reason, at, floats };
}

export function isOpaque(value: Value): value is Unknown | Fault {
  return value.type === 'unknown' || value.type === 'fault';
}

export function isBlank(value: Value): boolean {
  return value.type === 'null' || (value.type === 'text' && value.text === '');
}

/** Nothing when the key is certainly absent. */
export function member(value: Value, key: string): Value | undefined {
  if (value.type === 'map') return value.entries.get(key)?.() ?? value.rest?.(key);
  if (value.type === 'list') return /^\d+$/.test(key) ? value.items[Number(key)]?.() : undefined;
  if (value.type === 'unknown') return derived(value, `.${key}`);
  return value.type === 'fault' ? value : undefined;
}

/** Follows keys, and enters a nested block, which is a list of one. What is absent is null. */
export function field(value: Value, ...keys: readonly string[]): Value {
  return keys.reduce(
    (outer, key) => member(outer.type === 'list' ? (outer.items[0]?.() ?? NULL) : outer, key) ?? NULL,
    value,
  );
}

export function asText(value: Value): Text | undefined {
  return value.type === 'text' && value.text !== '' ? value : undefined;
}

export function textOf(value: Value): string | undefined {
  return value.type === 'bool' ? String(value.value) : asText(value)?.text;
}

export function itemsOf(value: Value): Value[] {
  return value.type === 'list' ? value.items.map((item) => item()) : [];
}

export function writtenAt(value: Value): Place | undefined {
  return 'at' in value ? value.at : undefined;
}

/** A copy with each text in it changed, once it is asked for. */
export function withTexts(value: Value, change: (text: Text) => Value): Value {
  const inner = (item: Lazy): Lazy => lazy(() => withTexts(item(), change));
  if (value.type === 'list') return { ...value, items: value.items.map(inner) };
  if (value.type === 'map')
    return { ...value, entries: new Map([...value.entries].map(([key, item]) => [key, inner(item)])) };
  return value.type === 'text' ? change(value) : value;
}

/** Anchors and locals can double a value at each level, so a walk stops after this many steps. */
const MAX_WALK = 20_000;

/** The texts in a value, and in the documents that those hold. */
export function textsIn(start: Value): Text[] {
  const [texts, waiting]: [Text[], Lazy[]] = [[], [() => start]];
  for (const next of waiting) {
    const value = next();
    if (value.type === 'text') texts.push(value);
    if (waiting.length > MAX_WALK) continue;
    const documents = 'documents' in value ? (value.documents?.() ?? []) : [];
    const inner = value.type === 'map' ? value.entries.values() : value.type === 'list' ? value.items : [];
    for (const item of [...inner, ...documents.map((document) => () => document)]) waiting.push(item);
  }
  return texts;
}

/** Texts put end to end. A Karpenter alias whose release alone varies is still pinned where that release is written. */
export function joined(parts: readonly Text[], at: Place): Text {
  const [text, last] = [parts.map((part) => part.text).join(''), parts.at(-1)];
  const skip = text.length - (last?.text.length ?? 0);
  return last?.start !== undefined && /^\w+@v?$/.test(text.slice(0, skip))
    ? { ...last, text, skip }
    : computed(text, at);
}

/** A part of a text, which can still be edited. */
export function sliceOf(whole: Text, from: number, to?: number): Text {
  return {
    ...whole,
    text: whole.text.slice(from, to),
    start: whole.start === undefined ? undefined : whole.start + from,
  };
}
