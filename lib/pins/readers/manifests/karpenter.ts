import type { Found, Site } from '../../found';
import { field, itemsOf, textOf, type Value } from '../../value';

/** An alias covers every architecture, and a release has the same name on each, so x86 stands for all. */
const AMI_TYPES = new Map([
  ['al2023', 'AL2023_x86_64_STANDARD'],
  ['al2', 'AL2_x86_64'],
  ['bottlerocket', 'BOTTLEROCKET_x86_64'],
]);

export function findInNodeClass(found: Found, nodeClass: Value, site: Site): void {
  for (const term of itemsOf(field(nodeClass, 'spec', 'amiSelectorTerms'))) {
    const alias = field(term, 'alias');
    const [family = '', version] = (textOf(alias) ?? '').split('@');
    // The latest Amazon Linux 2 is its last.
    if (version !== 'latest' || family === 'al2') {
      found.pin('eks-ami-release', alias, site, { alias: true, amiType: AMI_TYPES.get(family) });
    }
    found.pin('ami-id', field(term, 'id'), site);
  }
}
