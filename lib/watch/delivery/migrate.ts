import type { Alert, AlertFinding, AlertItem } from '../../model/alert';

/**
 * The first release stored a fix as one text. Its findings still arrive: from the queue, from the dead letters, and from
 * the table until a scan can judge them again. Only for those is the command found in the words.
 */
function withFixParts(finding: AlertFinding): AlertFinding {
  if (finding.fixKind === 'command' || finding.fixParts !== undefined) return finding;
  const [, leadIn, command] = /^(.*?) run: ((?:aws|patchwatch) .*)$/s.exec(finding.fix) ?? [];
  return { ...finding, fixParts: leadIn && command ? { leadIn, command } : null };
}

/** An alert from any release, as this one would have written it. */
export function migrateAlert(alert: Alert): Alert {
  if (alert.kind !== 'changes' && alert.kind !== 'digest') return alert;
  const items = alert.items.map(({ findings: [lead, ...others], count }): AlertItem => {
    return { findings: [withFixParts(lead), ...others.map(withFixParts)], count };
  });
  return { ...alert, items };
}
