import { describeFixes } from '../../../cve/words';
import type { ReleaseAlert } from '../../../model/alert';
import { groupBy, unique } from '../../../model/collections';
import { sentenceList, someOf } from '../../../text/prose';
import type { Body } from './body';
import { dotted, lines, link, literal } from './lines';

const MOST_COUNTS = 3;

/** Images have different packages, so a count is given for all of them only when it holds for each. */
function fixesLine(images: ReleaseAlert['images']): string | undefined {
  const counted = images.flatMap(({ fixes, ...image }) => (fixes ? { ...image, fixes } : []));
  counted.sort((a, b) => (b.fixes.exploited ?? 0) - (a.fixes.exploited ?? 0) || b.fixes.cves - a.fixes.cves);
  const alike = [...groupBy(counted, ({ fixes }) => describeFixes(fixes))];
  const parts = alike.slice(0, MOST_COUNTS).map(([words, same]) => {
    const lines = unique(same.map(({ amiType, kubernetesVersion }) => literal(`${amiType} ${kubernetesVersion}`, 80)));
    return same.length === images.length ? words : `${words} on ${sentenceList(lines, 2)}`;
  });
  if (parts.length === 0) return undefined;
  return `This release ${parts.join('; ')}.${alike.length > MOST_COUNTS ? ' Other images have other counts.' : ''}`;
}

export function releaseBody({ images, notesUrl }: ReleaseAlert): Body {
  const list = (key: 'releaseVersion' | 'amiType' | 'region'): string =>
    someOf(unique(images.map((image) => literal(image[key], 80))).sort(), 6);
  const versions = dotted(list('releaseVersion'), notesUrl && link({ label: 'release notes', url: notesUrl }));
  return {
    sections: [[lines(versions, fixesLine(images))]],
    footer: dotted(list('amiType'), list('region'), 'Nodes keep their image until you update them.'),
  };
}
