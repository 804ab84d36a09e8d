import { getBOMEncoding, legacyHookDecode, TextDecoder } from '@exodus/bytes/encoding-lite.js';

/** The fix for a file with a value that did not decode. */
export const SAVE_AS_UTF8 = 'save it as UTF-8';

/** A file's text: UTF-8, or UTF-16 where a byte-order mark says so. Some tools add a second mark, which goes too. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes).replace(/^\ufeff+/, '');
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

/** A sound file may hold U+FFFD too, as a dump does when a container's last message was not text. */
function isSound(bytes: Uint8Array): boolean {
  try {
    new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

/**
 * The first line of `text` on which something outside a comment did not decode from `bytes`. A zero byte counts too:
 * none of our formats allows one, and UTF-16 without a mark is full of them.
 */
export function undecodedLine(
  bytes: Uint8Array,
  text: string,
  isComment: (offset: number) => boolean = () => false,
): number | undefined {
  const isDamaged = text.includes('\ufffd') && !isSound(bytes);
  if (!isDamaged && !text.includes('\0')) return undefined;
  const strays = isDamaged ? /[\0\ufffd]/g : /\0/g;
  for (const { index } of text.matchAll(strays)) if (!isComment(index)) return lineAt(text, index);
  return undefined;
}
