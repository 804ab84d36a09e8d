import { UNSAFE } from './unsafe';

/** Escapes the control characters that `JSON.stringify` lets through: the value is the same, and safe to `cat`. */
export function renderJson(value: unknown): string {
  const escape = (char: string): string =>
    char === '\n' ? char : `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value, null, 2).replace(UNSAFE, escape)}\n`;
}
