/** `--out`. */
import { accessSync, constants, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, UserError } from '../../model/errors';
import { decodeText } from '../../text/decode';

const cannotSave = (path: string, why: string): UserError => new UserError(`Cannot save the plan as "${path}": ${why}`);

/** A slip such as `--out patchwatch.yaml` must not cost the user a file. */
function holdsSomethingElse(path: string): boolean {
  const text = decodeText(readFileSync(path));
  return text.trim() !== '' && !(text.includes('"schemaVersion"') && text.includes('"waves"'));
}

/** Called before the fleet is read, so that a bad path costs no wait. */
export function checkOut(path: string): void {
  if (path.trim() === '' || path === '-')
    throw cannotSave(path, 'give the name of a file, or use --format json to print it.');
  let why: string | undefined;
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) why = 'that is a folder. Give the name of a file.';
    else if (stats?.isFile() && holdsSomethingElse(path))
      why = 'that file holds something other than a plan. Choose another name, or delete it.';
    else if (!stats && !statSync(dirname(path), { throwIfNoEntry: false })) why = 'its folder does not exist.';
    else accessSync(stats ? path : dirname(path), constants.W_OK);
  } catch (error) {
    why = messageOf(error);
  }
  if (why !== undefined) throw cannotSave(path, why);
}

export function save(path: string, text: string): void {
  try {
    writeFileSync(path, text);
  } catch (error) {
    throw cannotSave(path, messageOf(error));
  }
}
