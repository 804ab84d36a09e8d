/** What every shape of literal has in common. */
import type { Details } from '../found';
import type { PinKind } from '../result';
import type { Text } from '../value';
import { wordsOf } from '../vocabulary';
import { nameIn, type Spot } from './spots';

/** A pin of a kind, or the reason why it may or may not be one. Nothing if it is no pin. */
export type Verdict = { readonly kind: PinKind } | { readonly doubt: string } | undefined;

export interface Shape {
  readonly pattern: RegExp;
  /** What a comment may say that it is. */
  readonly kinds: readonly PinKind[];
  /** It belongs to a cluster, which may not change its minor without it. */
  readonly tied?: boolean;
  readonly judge: (spot: Spot) => Verdict;
  readonly describe?: (spot: Spot, kind: PinKind) => Details & { readonly resource?: string; readonly literal?: Text };
}

/** The words of its key, and of the blocks around it. */
export const wordsAround = ({ key, scopes }: Spot): string => [key, ...scopes].map(wordsOf).join(' / ');

const PROSE =
  /\b(description|help|message|msg|summary|title|notes?|comment|usage|hint|placeholder|examples?)$|\b(log|logger|console|print\w*|raise|throw|fail|error|expect|assert\w*)\b/;
const IN_PROSE =
  /^\W*(description|help)\W*[:=]|(\b(description|help|message|note|comment)|"\/\/)["']?\s*[:=]\s*"([^"\\]|\\.)*$/i;
const NOT_APPLIED =
  /^(description|mock outputs|validation|allowed ?(values|pattern)|enum|options|choices|required providers|requirements|status|tags|labels|annotations)$/;

/** In a sentence, a list of choices, a comparison or a map's key, a version sets nothing. */
export function isMention({ before, after, lead, key, scopes }: Spot): boolean {
  const names = [key, ...scopes.map(nameIn)].map(wordsOf);
  return (
    /([=!<>~]=|[<^~]|(?<!=)>|\bcase|\bin|\bif)\s*["'[(]*$/.test(before) ||
    /^["']?\s*[=!<>]=|^["']\s*[:=]|^:(\s|$)/.test(after) ||
    /\b[a-z]{2,},? [a-z]{2,}:? \(?["'`]?$|\b(ex|example|i\.e\.)[,:]? \\?["'`]?$/i.test(
      lead.replace(/--?\w[\w-]*|\b(ENV|ARG|return|or)\b/g, '='),
    ) ||
    IN_PROSE.test(before) ||
    /^\s*output\s+"|^Outputs:/.test(scopes.at(-1) ?? '') ||
    /\b(e\.g\.|for example|such as)/i.test(before) ||
    names.slice(0, 2).some((name) => PROSE.test(name)) ||
    names.some((name) => NOT_APPLIED.test(name))
  );
}

/** It is the whole of a value, and no part of a URL, a file's name or an image's tag. */
export function standsAlone({ before, after, key }: Spot): boolean {
  const isTag = /^(new |image )?tag$|^image$/.test(wordsOf(key.replace(/.*\./, '')));
  return !isTag && !/([\w}]:|\/|\w-)$/.test(before) && !/^[\w/.+-]/.test(after);
}
