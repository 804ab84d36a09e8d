/** The documents in a JSON or YAML file, however many commands appended to it. */
import { CORE_SCHEMA, loadAll, types, YAMLException, type Type } from 'js-yaml';
import { UserError } from '../../model/errors';
import { decodeText, lineAt, SAVE_AS_UTF8, undecodedLine } from '../../text/decode';
import { yamlComments } from '../../text/yaml-comments';

/** Times stay text, and `<<` merges as it does for kubectl. */
const SCHEMA = CORE_SCHEMA.extend({ implicit: [types.merge] });

declare module 'js-yaml' {
  const types: { readonly merge: Type };
}

/** The end of one `kubectl get -o yaml`, where `>>` put the next straight after it. */
const LIST_END = /^kind: List\r?\nmetadata:.*\r?\n(?: .*\r?\n)*(?=\s*apiVersion:)/gm;

export function isJson(text: string): boolean {
  return /^\s*[{[]/.test(text);
}

/** Where the object or array that begins at `start` closes. */
function endOf(text: string, start: number): number | undefined {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (char === '"') quoted = !quoted;
    else if (quoted) at += Number(char === '\\');
    else if (char === '{' || char === '[') depth++;
    else if ((char === '}' || char === ']') && --depth === 0) return at + 1;
  }
  return undefined;
}

function jsonDocuments(text: string): unknown[] {
  const documents: unknown[] = [];
  const gap = /(?:\s|---)*/y;
  for (let start = 0; ; start = gap.lastIndex) {
    gap.lastIndex = start;
    start += gap.exec(text)?.[0].length ?? 0;
    if (start === text.length) return documents;
    const invalid = (offset: number): UserError =>
      new UserError(`is not valid JSON, from line ${lineAt(text, start + offset)}`);
    if (!isJson(text.charAt(start))) throw invalid(0);
    const end = endOf(text, start);
    if (end === undefined) throw new UserError('is truncated: its JSON never closes');
    try {
      documents.push(JSON.parse(text.slice(start, end)));
    } catch (error) {
      const position = /position (\d+)/.exec(String(error))?.[1];
      throw position ? invalid(Number(position)) : new UserError('is not valid JSON');
    }
    gap.lastIndex = end;
  }
}

/** An error's message continues a sentence that names the file. It quotes none of the text, which may hold secrets. */
export function parseDocuments(bytes: Uint8Array, text = decodeText(bytes)): unknown[] {
  const line = undecodedLine(bytes, text, isJson(text) ? undefined : yamlComments(text));
  if (line !== undefined) throw new UserError(`is not UTF-8 text at line ${line}: ${SAVE_AS_UTF8}`);
  if (isJson(text)) {
    try {
      return [JSON.parse(text)];
    } catch {
      return jsonDocuments(text);
    }
  }
  try {
    const separated = text.replaceAll('\n\ufeff', '\n').replace(LIST_END, '$&---\n');
    return loadAll(separated, null, { schema: SCHEMA }).filter((document) => document !== null);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new UserError(`is truncated, or is neither JSON nor YAML: ${error.reason} at line ${error.mark.line + 1}`);
  }
}
