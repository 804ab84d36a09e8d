/** A default is in force only while nothing sets its variable. These are the signs that something does. */
import { groupBy } from '../../model/collections';
import { literalId, placeOf, type Default, type Found } from '../found';
import type { PinKind, Place } from '../result';
import { wordsOf } from '../vocabulary';
import { standsAlone, type Shape, type Verdict } from './shape';
import type { Page, Spot } from './spots';

const PASSED = /(?:\bTF_VAR_|-var[= ]+\\?["']?)([\w-]+)/g;

export class Setters {
  /** The defaults that are pins, by the words of their names. */
  private readonly defaults: ReadonlyMap<string, readonly (Default & { readonly kind: PinKind })[]>;
  private readonly followed: ReadonlySet<string>;
  private readonly held = new Set<string>();

  constructor(private readonly found: Found) {
    const kinds = new Map(found.uses.map(({ literal, kind }) => [literalId(literal), kind]));
    const pinned = found.defaults.flatMap((one) => {
      const kind = one.literals.map((literal) => kinds.get(literalId(literal))).find(Boolean);
      return kind ? { ...one, kind } : [];
    });
    this.defaults = groupBy(pinned, ({ name }) => wordsOf(name));
    this.followed = new Set(found.uses.flatMap(({ follows }) => (follows ? literalId(follows) : [])));
  }

  private hold(words: string, at: Place): void {
    if (this.held.has(words)) return;
    this.held.add(words);
    for (const { name, literals } of this.defaults.get(words) ?? [])
      this.found.hold(literals, `it is only the default of ${name}, which ${placeOf(at)} sets too`);
  }

  /** Looks for what passes a variable to Terraform, whatever the value. */
  scan(page: Page): void {
    const { source } = page;
    for (const { 0: all, 1: name = '', index } of this.defaults.size > 0 ? source.text.matchAll(PASSED) : [])
      if (this.defaults.has(wordsOf(name)) && page.text.startsWith(all, index))
        this.hold(wordsOf(name), source.placeAt(index));
  }

  /** What a literal is, given that it may stand under the name of such a variable. */
  judge(spot: Spot, shape: Shape, verdict: Verdict): Verdict {
    const { key, scopes, before, siblings, literal } = spot;
    const names = [key.replace(/^TF_VAR_/, ''), ...(verdict ? scopes : [])].map(wordsOf);
    const words = names.find((name) => this.defaults.get(name)?.some(({ kind }) => shape.kinds.includes(kind)));
    const [first, ...others] = this.defaults.get(words ?? '') ?? [];
    const isPassed = /(TF_VAR_|-var\W+)[\w-]+\W+$|--parameter-overrides|ParameterKey/.test(before + siblings.join());
    const isArgument = scopes.length === 1 && /^\s*(module|resource|data)\s+"/.test(scopes[0] ?? '');
    const isDeclared = isArgument || (scopes.some((scope) => /^\s*(variable\b|Parameters:)/.test(scope)) && !isPassed);
    if (
      !first ||
      words === undefined ||
      isDeclared ||
      !standsAlone(spot) ||
      (!verdict && !isPassed && !words.includes(' '))
    )
      return verdict;

    this.hold(words, literal.at);
    const [fallback] = first.literals;
    if ([first, ...others].some(({ literals }) => literals.some((one) => this.followed.has(literalId(one)))))
      this.found.blockers.push({
        literal,
        reason: `the pins that go with ${first.name} are tied to its default, so change them together by hand`,
      });
    if (shape.kinds.length === 1 || !fallback) return verdict;
    if (isPassed && others.every(({ kind }) => kind === first.kind)) return { kind: first.kind };
    return { doubt: `this sets ${first.name}, and may replace its default at ${placeOf(fallback.at)}` };
  }
}
