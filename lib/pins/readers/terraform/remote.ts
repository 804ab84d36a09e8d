/** Modules whose code is elsewhere, and of which only the names of the inputs can be read. */
import type { Found } from '../../found';
import type { PinKind } from '../../result';
import { asText, field, itemsOf, type Value } from '../../value';
import { PLATFORMS } from '../../versions';
import { namesVersion, platformOf, wordsOf } from '../../vocabulary';
import { clusterSite } from './eks';
import type { Copy } from './instance';
import { moduleSourceOf } from './modules';

/** Such a module is told its cluster's version in order to choose a chart or an image tag. */
const MAKES_NO_CLUSTER =
  /add-?ons?|autoscaler|karpenter|irsa|\biam\b|\bauth\b|helm|controller|\bcsi\b|monitoring|observability|argo|flux/i;
const USUAL_NAME = /^(cluster|kubernetes|k8s) version$/;
const PROVIDERS = new Map<PinKind, string>([
  ['eks-version', 'aws'],
  ['gke-version', 'google'],
  ['aks-version', 'azurerm'],
]);

const single = (value: Value): Value =>
  value.type === 'list' && value.items.length === 1 ? (itemsOf(value)[0] ?? value) : value;

/** Such a module may well hold a cluster, which must not pass in silence. `known` has the inputs that are read already. */
export function findInRemoteModule(found: Found, copy: Copy, known: readonly string[] = []): void {
  const source = moduleSourceOf(copy.block)
    .replace(/\/\/[^/]*@/, '//')
    .replace(/\?.*/, '');
  const isUser = MAKES_NO_CLUSTER.test(source.split('/').slice(-2).join('/'));
  const [cloud, other] = [...PROVIDERS].filter(([, provider]) => copy.instance.module.clouds.has(provider));
  const implied = !other && /(kubernetes|k8s)[_-]cluster/.test(source) ? cloud?.[0] : undefined;
  for (const name of [...copy.args.entries.keys()].filter((key) => namesVersion(key) && !known.includes(key))) {
    const value = single(field(copy.args, name));
    const [literal, kind] = [asText(value), platformOf(name, source) ?? implied];
    const reason = `${name} goes to the module ${source}, which is not understood`;
    const site = { ...clusterSite(copy), tags: undefined };
    if (value.type === 'unknown' && !value.floats && !isUser && (kind ?? /kubernetes/.test(source + name)))
      found.gap(site, reason);
    if (!literal || !/^v?1\.\d\d(?!\d)/.test(literal.text)) continue;
    // An unusual name needs a second witness: the provider of the same cloud.
    const isSure =
      kind &&
      !isUser &&
      (platformOf(name) ??
        (USUAL_NAME.test(wordsOf(name)) || copy.instance.module.clouds.has(PROVIDERS.get(kind) ?? '')));
    if (isSure && PLATFORMS[kind]?.format.test(literal.text))
      found.pin(kind, { ...literal, unproved: literal.unproved ?? reason }, site);
    else found.gaps.push({ site, at: literal.at, reason, literal });
  }
}
