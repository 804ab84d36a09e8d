import type { Severity } from '../../../model/severity';
import type { Line, Paragraph } from './lines';

/** Paragraphs on one subject. */
export type Section = readonly Paragraph[];

export interface Body {
  readonly sections: readonly Section[];
  /** In small print, at the end. */
  readonly footer?: Line;
}

/** All that an alert or an alarm says. */
export interface Message extends Body {
  readonly icon: string;
  /** For a medium that has colours. */
  readonly tone: Severity | 'good';
  readonly title: string;
  /** The deployment's. */
  readonly account: string;
}

/** A section whose lines need not stay together. */
export function listOf(lines: readonly Line[]): Section {
  return lines.map((line) => [line]);
}
