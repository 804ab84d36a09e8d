import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { messageOf, UserError } from '../../model/errors';
import { MEGABYTE } from '../../model/size';
import { parsePlan, type Plan } from '../../rollout/plan-file';
import { decodeText } from '../../text/decode';

/** A step takes about a kilobyte. */
const MOST_MEGABYTES = 64;

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file. Make one with `patchwatch plan --out FILE`',
  EISDIR: 'it is a folder',
};

export async function loadPlan(file: string): Promise<Plan> {
  const unreadable = (why: string): UserError => new UserError(`Cannot read the plan "${file}": ${why}.`);
  const most = MOST_MEGABYTES * MEGABYTE;
  const bytes = await buffer(createReadStream(file, { end: most })).catch((error: unknown) => {
    throw unreadable(REASONS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error));
  });
  if (bytes.length > most) throw unreadable(`it has more than ${MOST_MEGABYTES} MB, so it is not a plan`);
  return parsePlan(decodeText(bytes), file);
}
