import { CST, Lexer } from 'yaml';

/** What the lexer adds between the pieces of the text. */
const MARKERS: readonly string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];

/** Tells whether an offset lies in a YAML comment. It reads only as far as it is asked, so ask in ascending order. */
export function yamlComments(text: string): (offset: number) => boolean {
  const tokens = new Lexer().lex(text);
  let [end, previous, isComment] = [0, '', false];
  return (offset) => {
    while (end <= offset) {
      const next = tokens.next();
      if (next.done) return false;
      // A block scalar may start with a hash too.
      isComment = previous !== CST.SCALAR && next.value.startsWith('#');
      if (!MARKERS.includes(next.value)) end += next.value.length;
      previous = next.value;
    }
    return isComment;
  };
}
