/** The two files of Bottlerocket's source that say what is in an image. */
import { parse } from 'smol-toml';
import * as z from 'zod';

const lock = z.object({
  kit: z.array(z.object({ name: z.string(), version: z.string().regex(/^\d+\.\d+\.\d+$/) })).min(1),
});
const manifest = z.object({
  package: z.object({
    metadata: z.object({ 'build-variant': z.object({ 'included-packages': z.array(z.string()).min(1) }) }),
  }),
});

/** The version of each kit in a Twoliter.lock. */
export function parseKits(text: string): Record<string, string> {
  return Object.fromEntries(lock.parse(parse(text)).kit.map(({ name, version }) => [name, version]));
}

/** The packages that a variant's Cargo.toml names. */
export function parseVariant(text: string): string[] {
  return manifest.parse(parse(text)).package.metadata['build-variant']['included-packages'];
}
