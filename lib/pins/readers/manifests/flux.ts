/** The variables that Flux fills in after it has built a folder. */
import { remembered } from '../../../model/collections';
import { nearest } from '../../nearness';
import { asText, field, itemsOf, joined, sliceOf, textOf, withTexts, type Text, type Value } from '../../value';

/** The documents of each YAML file that holds all of these words. */
export type Holding = (...words: readonly string[]) => Value[];

const VARIABLE = /^([^$]*)\$\{(\w+)(?::?[=-]([^}]*))?\}$/;

/** Gives a function that fills in a document for one Flux Kustomization. */
export function substituter(holding: Holding): (document: Value, kustomization: Value, file: string) => Value {
  const known = new Map<string, { map: string; value: Text }[]>();
  const settersOf = (name: string): { map: string; value: Text }[] =>
    remembered(known, name, () =>
      holding('ConfigMap', name).flatMap((document) => {
        const [map, value] = [textOf(field(document, 'metadata', 'name')), asText(field(document, 'data', name))];
        return map && value && holding('substituteFrom', map).length > 0 ? { map, value } : [];
      }),
    );

  function valueOf(name: string, kustomization: Value, file: string): Text | undefined {
    const postBuild = field(kustomization, 'spec', 'postBuild');
    const own = asText(field(postBuild, 'substitute', name));
    if (own) return own;
    const listed = itemsOf(field(postBuild, 'substituteFrom')).map((entry) => textOf(field(entry, 'name')));
    const last = listed.findLast((one) => settersOf(name).some(({ map }) => map === one));
    // A parent often patches `substituteFrom` into all its children, so any ConfigMap that is used that way may count.
    const setters = settersOf(name).filter(({ map }) => last === undefined || map === last);
    const [first, ...others] = nearest(setters, ({ value }) => value.at.file, file);
    if (!first || others.length > 0) return undefined;
    const isSure = last === undefined ? listed.length === 0 && setters.length === 1 : last === listed.at(-1);
    return isSure ? first.value : { ...first.value, unproved: `another ConfigMap or a Secret may set ${name} too` };
  }

  return (document, kustomization, file) =>
    withTexts(document, (text) => {
      const [, before = '', name, fallback] = VARIABLE.exec(text.text) ?? [];
      if (name === undefined) return text;
      const unproved = `it is the default of \${${name}}, which Flux may be given`;
      const value =
        valueOf(name, kustomization, file) ??
        (fallback ? { ...sliceOf(text, text.text.length - fallback.length - 1, -1), unproved } : undefined);
      if (!value) return text;
      return before ? joined([sliceOf(text, 0, before.length), value], text.at) : value;
    });
}
