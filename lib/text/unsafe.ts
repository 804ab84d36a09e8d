/** Control characters can redraw the screen or set the clipboard, and direction marks can disguise a command. */
export const UNSAFE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

export function hasUnsafe(text: string): boolean {
  return text.search(UNSAFE) >= 0;
}

export function neutralise(text: string): string {
  return text.replace(/[\t\r\n]+/g, ' ').replace(UNSAFE, '\ufffd');
}
