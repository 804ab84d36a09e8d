import { cveIdFix, cveIdOf } from '../../config/cves';
import { unique } from '../../model/collections';
import { UserError } from '../../model/errors';
import { truncate } from '../../text/prose';

const MOST_IDS = 50;

/** An empty argument is refused, since it is most likely an unset `$VARIABLE`. */
export function parseIds(words: readonly string[]): string[] {
  const typed = words.flatMap((word) => word.match(/[^\s,]+/g) ?? (word.includes(',') ? [] : ''));
  for (const id of typed.length > 0 ? typed : ['']) {
    const fix = cveIdFix(id);
    if (fix !== undefined) throw new UserError(`"${truncate(id, 60)}" is not a CVE id. ${fix}`);
  }
  const ids = unique(typed.map(cveIdOf));
  if (ids.length > MOST_IDS) {
    throw new UserError(`That is ${ids.length} ids, and one run takes at most ${MOST_IDS}. Ask about them in turns.`);
  }
  return ids;
}
