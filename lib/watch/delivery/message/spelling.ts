import type { AlertFinding } from '../../../model/alert';

/**
 * An image's name has no patch version, so a pool that is known by its image runs `1.35-20260505` and is told of
 * `1.35.6-20260714`. Both become the release's tag, which is also what a Karpenter alias takes.
 */
export function withOneSpelling(finding: AlertFinding): AlertFinding {
  const { current, recommended, resolvedTo, notes } = finding;
  if (!/^1\.\d+-\d{8}$/.test(current ?? '')) return finding;
  const asTag = (text: string): string => text.replace(/(?<![\w.-])1\.\d+(?:\.\d+)?-(\d{8})\b/g, 'v$1');
  return {
    ...finding,
    current: current && asTag(current),
    recommended: recommended && asTag(recommended),
    resolvedTo: resolvedTo && asTag(resolvedTo),
    // A command is never reworded.
    notes: notes?.map((note) => (note.includes('`') ? note : asTag(note))),
  };
}
