/** How an image stands against the advisories for one flaw, whatever its operating system. */
import type { Verdict } from '../model/flaw';
import type { Advisory } from './data';
import { compareRpm } from './rpm';

/** One package of an image against one advisory. */
export interface Standing {
  readonly advisory: Advisory;
  readonly package: string;
  readonly version?: string;
  readonly fixedVersion?: string;
  readonly state: 'unmet' | 'met' | 'undecided';
  /** Why it is undecided. */
  readonly reason?: string;
}

/** What one operating system knows of one image. */
export interface Inspector {
  /** Those of a repository's advisories that could have a standing. */
  readonly relevant: (advisories: readonly Advisory[]) => readonly Advisory[];
  /** Empty when the advisory is about nothing that the image is known to have. */
  readonly standingsOf: (advisory: Advisory) => Standing[];
  /** The answer, from all the advisories that name a flaw, and their standings. */
  readonly conclude: (advisories: readonly Advisory[], standings: readonly Standing[]) => Verdict;
}

/** One unmet fix makes an image exposed. Of several, the highest is the one to reach. Nothing if there is no standing. */
export function weigh(standings: readonly Standing[]): Verdict | undefined {
  const outcomes = { unmet: 'exposed', undecided: 'unknown', met: 'fixed' } as const;
  for (const [state, status] of Object.entries(outcomes)) {
    const some = standings.filter((standing) => standing.state === state);
    const [highest] = some
      .filter((standing) => standing.package === some[0]?.package)
      .sort((a, b) => compareRpm(b.fixedVersion ?? '', a.fixedVersion ?? ''));
    if (!highest) continue;
    const { advisory, version, fixedVersion, reason } = highest;
    const severity = some.some((one) => one.advisory.severity === 'critical') ? 'critical' : advisory.severity;
    return { status, reason, package: highest.package, version, fixedVersion, advisory: advisory.id, severity };
  }
  return undefined;
}
