/** What the parts of one cluster's upgrade share. */
import type { Config } from '../../config/config';
import type { FixAction } from '../../model/fix';
import type { Subject } from '../../scan/checks/check';
import type { ClusterSubject } from '../../scan/clusters';
import { wordFix } from '../../scan/fixes/wording';
import { partsOfFix } from '../../text/findings';
import type { UpgradeStep } from './result';

export interface Walk {
  readonly subject: ClusterSubject;
  /** The version at which the whole upgrade ends. */
  readonly goal: string;
  readonly fixStyle: Config['fixStyle'];
  /** Records that something about a resource could not be read. */
  readonly gap: (resource: string, reason: string) => void;
}

/** Something that follows the control plane. It remembers where the steps so far have left it. */
export interface Follower {
  /** What must happen while the control plane is on `version`, and before it moves to `next`, if it does. */
  readonly before: (version: string, next?: string) => UpgradeStep[];
  /** What follows once the control plane has reached `version`. */
  readonly after: (version: string) => UpgradeStep[];
}

export function wordsFor(
  { location, launch }: Subject,
  fix: FixAction,
  { fixStyle }: Walk,
  ...more: (string | false | undefined)[]
): Pick<UpgradeStep, 'advice' | 'command'> {
  const { advice, command } = partsOfFix(wordFix({ ...fix, target: { ...location, ...launch } }, fixStyle));
  return { advice: [...more, advice].filter(Boolean).join(' ') || undefined, command };
}
