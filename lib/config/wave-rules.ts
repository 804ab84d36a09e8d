/** The rules for `rollout.waves`. Like the others, they read unvalidated input. */
import { entries, mapping, type Mapping } from './input';
import { matchesPattern } from './match';
import { resourcePatternFix } from './names';
import { badValue, nameOf, type Path, type Problem } from './problems';
import { matchesEverything } from './routes';

const POOL_KINDS = ['nodegroup', 'karpenter', 'self-managed'];

function isNoPool(pattern: unknown): boolean {
  if (typeof pattern !== 'string' || pattern.startsWith('*') || resourcePatternFix(pattern) !== undefined) return false;
  const [kind = ''] = pattern.split('/');
  return !POOL_KINDS.some((known) => matchesPattern(kind, known));
}

function matchProblems(match: Mapping, path: Path): Problem[] {
  const ofFindings = ['check', 'severity'].filter((key) => match[key] !== undefined);
  const noPool = [match.resource].flat().find(isNoPool);
  const kinds = 'A wave holds node pools: use nodegroup/NAME, karpenter/NODEPOOL or self-managed/ASG.';
  return [
    ...ofFindings.map((key) =>
      badValue([...path, key], match[key], `A wave holds node pools, which have no ${key}: leave the key out.`),
    ),
    ...(noPool === undefined ? [] : [badValue([...path, 'resource'], noPool, kinds)]),
  ];
}

export function waveProblems({ rollout }: Mapping): Problem[] {
  const waves = entries(mapping(rollout).waves, ['rollout', 'waves']);
  return waves.flatMap(([{ name, match }, path], index) => {
    const earlier = waves.slice(0, index);
    const problems = matchProblems(mapping(match), [...path, 'match']);
    if (name !== undefined && earlier.some(([wave]) => wave.name === name)) {
      problems.push(badValue([...path, 'name'], name, 'An earlier wave has that name: give each its own.'));
    }
    const [, rest] = earlier.find(([wave]) => matchesEverything(mapping(wave.match))) ?? [];
    if (rest) {
      const text = `No pool reaches ${nameOf(path)}, since ${nameOf(rest)} has no match and takes the rest. Give that wave a match, or move it to the end.`;
      problems.push({ path, text });
    }
    return problems;
  });
}
