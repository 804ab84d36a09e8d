import { join } from 'node:path';
import { loadSettings } from '../../lib/config/load';
import { UserError } from '../../lib/model/errors';
import { ALL_CHECK_IDS } from '../../lib/pins/check-ids';
import { folderWith } from '../cli/run';

export const load = (content) => loadSettings(join(folderWith({ 'p.yaml': content }), 'p.yaml'), ALL_CHECK_IDS);

export function refusal(content) {
  try {
    load(content);
  } catch (error) {
    expect(error).toBeInstanceOf(UserError);
    return error.message.replace(/\S*p\.yaml/g, 'p.yaml');
  }
  throw new Error('The file was accepted');
}
