/** Terraform's syntax, whether it was written as HCL or as JSON. */
import type { Place } from '../../result';
import { textsIn, type Span, type Text, type Value } from '../../value';

export interface ObjectExpr {
  readonly type: 'object';
  readonly entries: readonly (readonly [key: Expr, value: Expr])[];
  readonly at: Place;
}

export interface ForExpr {
  readonly type: 'for';
  readonly keyName?: string;
  readonly valueName: string;
  readonly over: Expr;
  /** Present when it builds a map. */
  readonly key?: Expr;
  readonly value: Expr;
  readonly filter?: Expr;
  /** It stands for a `dynamic` block, whose iterator holds `key` and `value`. */
  readonly dynamic?: boolean;
  readonly at: Place;
}

export interface Heredoc extends Span {
  readonly type: 'heredoc';
}

export type Expr =
  | ObjectExpr
  | ForExpr
  | Heredoc
  | { readonly type: 'value'; readonly value: Value }
  | { readonly type: 'name'; readonly name: string; readonly at: Place }
  | { readonly type: 'index'; readonly of: Expr; readonly key: Expr }
  | { readonly type: 'tuple'; readonly items: readonly Expr[] }
  | { readonly type: 'template'; readonly parts: readonly Expr[]; readonly at: Place }
  | { readonly type: 'if'; readonly test: Expr; readonly then: Expr; readonly otherwise: Expr }
  /** Operators are calls too. */
  | {
      readonly type: 'call';
      readonly name: string;
      readonly args: readonly Expr[];
      readonly spread?: boolean;
      readonly at: Place;
    };

/** A nested block is an argument that holds a tuple of objects. */
export type Body = ReadonlyMap<string, Expr>;

export interface Block {
  readonly type: string;
  readonly labels: readonly string[];
  readonly body: Body;
  readonly at: Place;
}

export function constant(text: string, at: Place): Expr {
  return { type: 'value', value: { type: 'text', text, at } };
}

export function constantOf(expr: Expr | undefined): string | undefined {
  return expr?.type === 'value' && expr.value.type === 'text' ? expr.value.text : undefined;
}

/** The values that are written out in an expression. */
export function literalsIn(expr: Expr | undefined): Text[] {
  switch (expr?.type) {
    case 'value':
      return textsIn(expr.value);
    case 'tuple':
      return expr.items.flatMap(literalsIn);
    case 'object':
      return expr.entries.flatMap(([, value]) => literalsIn(value));
    case 'call':
      return expr.args.flatMap(literalsIn);
    default:
      return [];
  }
}

/** Whether a block says outright that it makes nothing. */
export function isSwitchedOff({ type, body }: Block): boolean {
  const create = type === 'module' ? body.get('create') : undefined;
  return (
    constantOf(body.get('count')) === '0' ||
    (create?.type === 'value' && create.value.type === 'bool' && !create.value.value)
  );
}

export function objectOf(body: Body, at: Place): ObjectExpr {
  return { type: 'object', entries: [...body].map(([key, value]) => [constant(key, at), value]), at };
}
