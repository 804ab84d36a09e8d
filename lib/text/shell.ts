import { hasUnsafe, UNSAFE } from './unsafe';

/** As the bytes of its UTF-8, which mean the same in every locale. */
function octal(char: string): string {
  return [...Buffer.from(char)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
}

function quoted(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  // The quote itself is spelt in octal too, so that a shell without $'…' still reads one harmless word.
  if (hasUnsafe(word)) return `$'${word.replace(/['\\]/g, octal).replace(UNSAFE, octal)}'`;
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** A POSIX shell command in which every word stays one literal word, and no character is invisible. */
export function shellCommand(words: readonly string[]): string {
  return words.map(quoted).join(' ');
}
