/** Says once in a message what blocks a group's update, and before the command for that update. */
import { isOutstanding, type AlertFinding, type AlertItem } from '../../../model/alert';
import { locationId } from '../../../model/finding';

export interface Folded {
  /** A finding keeps its `blocker` only where that is to be shown. */
  readonly item: AlertItem;
  /** How many findings it stands for, with a blocker that it has taken in. */
  readonly count: number;
}

/** The group's worst finding tells of the blocker, whose own item then goes. One that shows no fix leaves it to that item. */
export function foldBlockers(items: readonly AlertItem[]): Folded[] {
  const own = new Map(
    items.flatMap((item) => {
      const [lead] = item.findings;
      return lead.blockers && isOutstanding(lead.change) ? [[locationId(lead), item] as const] : [];
    }),
  );
  const told = new Set<string>();
  const takenIn = new Set<AlertItem>();
  const folded = items.map((item) => {
    let { count } = item;
    const tell = (finding: AlertFinding): AlertFinding => {
      if (!finding.blocker) return finding;
      const group = locationId(finding);
      const itsOwn = own.get(group);
      if (told.has(group) || (itsOwn && (finding.severity === 'info' || item.count > 1))) {
        return { ...finding, blocker: undefined };
      }
      told.add(group);
      if (itsOwn) takenIn.add(itsOwn);
      count += itsOwn?.count ?? 0;
      return finding;
    };
    const [lead, ...others] = item.findings;
    const findings = [tell(lead), ...others.map(tell)] as const;
    return { item: { ...item, findings }, count, was: item };
  });
  return folded.filter(({ was }) => !takenIn.has(was));
}
