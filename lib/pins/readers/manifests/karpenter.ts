import type { Found, Site } from '../../found';
import { isPinnedName } from '../../image-names';
import { field, itemsOf, NULL, textOf, type Value } from '../../value';

/** An alias covers every architecture, and a release has the same name on each, so x86 stands for all. */
const AMI_TYPES = new Map([
  ['al2023', 'AL2023_x86_64_STANDARD'],
  ['al2', 'AL2_x86_64'],
  ['bottlerocket', 'BOTTLEROCKET_x86_64'],
]);

export const aliasAmiType = (alias: string): string | undefined => AMI_TYPES.get(alias.replace(/@.*/, ''));

export function findInNodeClass(found: Found, nodeClass: Value, base: Site): void {
  const [subnets = NULL] = itemsOf(field(nodeClass, 'spec', 'subnetSelectorTerms'));
  const site = { ...base, discovers: textOf(field(subnets, 'tags', 'karpenter.sh/discovery')) };
  for (const term of itemsOf(field(nodeClass, 'spec', 'amiSelectorTerms'))) {
    const alias = field(term, 'alias');
    const [family = '', version] = (textOf(alias) ?? '').split('@');
    // The latest Amazon Linux 2 is its last.
    if (version !== 'latest' || family === 'al2') {
      found.pin('eks-ami-release', alias, site, { alias: true, amiType: aliasAmiType(family) });
    }
    found.pin('ami-id', field(term, 'id'), site);
    const name = field(term, 'name');
    if (isPinnedName(name)) found.pin('ami-name', name, site);
  }
}
