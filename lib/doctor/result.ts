import type { RouteSummary } from '../model/route-summary';
import type { Severity } from '../model/severity';

/** The feeds are other people's servers, so this check's results count for no exit code. */
export const FEEDS_CHECK = 'feeds';

export interface ProbeResult {
  readonly status: 'ok' | 'unchecked' | Severity;
  readonly summary: string;
  /** What to do, in prose. */
  readonly fix?: string;
  /** Can be pasted into a shell as it is. */
  readonly command?: string;
  /** For an alarm that is firing, or a run that failed: its anchor in docs/runbook.md. */
  readonly runbookEntry?: string;
}

export interface DiagnosisItem extends ProbeResult {
  readonly check: string;
  /** The route, region or other part that it is about, where a check has several. */
  readonly subject?: string;
  /** Where the subject is a route. */
  readonly routeType?: RouteSummary['type'];
  /** For an effect of a function's error: the subject of the `function` result that it follows. */
  readonly causedBy?: string;
}

/** What `patchwatch doctor --format json` prints. */
export interface Diagnosis {
  readonly schemaVersion: 1;
  readonly generatedAt: string;
  readonly account: string;
  readonly accountName?: string;
  readonly region: string;
  readonly stack: string;
  readonly results: readonly DiagnosisItem[];
}
