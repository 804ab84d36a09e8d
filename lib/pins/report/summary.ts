/** The sentences that sum pins up, in any format. */
import { worstSeverity } from '../../model/severity';
import { tallyLine } from '../../text/findings';
import { plural } from '../../text/prose';
import type { Tone } from '../../text/terminal';
import type { PinsReport, PinUnchecked } from '../result';

export function whereOf({ file, line }: Pick<PinUnchecked, 'file' | 'line'>): string {
  return line === undefined ? file : `${file}:${line}`;
}

export function noPins({ pins, filesRead, otherFilesRead }: PinsReport): string | undefined {
  if (pins.length > 0) return undefined;
  const others = otherFilesRead > 0 ? ` and ${plural(otherFilesRead, 'other file')}` : '';
  return `No pinned version was found in ${plural(filesRead - otherFilesRead, 'Terraform or YAML file')}${others}, so no version was checked.`;
}

export function pinsConclusion(report: PinsReport): { text: string; tone: Tone } {
  const { pins, findings, unchecked, filesRead } = report;
  const blind = unchecked.length > 0;
  const sentences = [
    noPins(report) ?? `${plural(pins.length, 'pin')} in ${plural(filesRead, 'file')}.`,
    findings.length > 0 && tallyLine(findings),
    findings.length === 0 && pins.length > 0 && (blind ? 'No findings in what could be checked.' : 'No findings.'),
    blind && `${plural(unchecked.length, 'item')} could not be checked.`,
  ];
  const open = findings.flatMap(({ severity, snoozed }) => (snoozed ? [] : severity));
  const calm = blind || pins.length === 0 ? 'warning' : 'good';
  return { text: sentences.filter(Boolean).join(' '), tone: open.length > 0 ? worstSeverity(open) : calm };
}
