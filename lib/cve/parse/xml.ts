import { SaxesParser } from 'saxes';

export interface XmlElement {
  /** The names from below the root down to it, between slashes. */
  readonly path: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly text: string;
}

/** Calls `visit` as each element closes, and keeps no tree. Throws unless the whole text is XML with this root. */
export function walkXml(bytes: Uint8Array, root: string, visit: (element: XmlElement) => void): void {
  const parser = new SaxesParser();
  const paths: string[] = [];
  let text = '';
  parser.on('opentag', ({ name }) => {
    const parent = paths.at(-1);
    if (parent === undefined && name !== root) throw new Error(`The root is not <${root}>`);
    paths.push(parent === undefined ? '' : `${parent && `${parent}/`}${name}`);
    text = '';
  });
  parser.on('text', (more) => (text += more));
  parser.on('cdata', (more) => (text += more));
  parser.on('closetag', ({ attributes }) => {
    visit({ path: paths.pop() ?? '', attributes, text: text.trim() });
    text = '';
  });
  parser.write(new TextDecoder().decode(bytes)).close();
}
