/**
 * The parts of an Adaptive Card that we use. All text is in a `TextRun`, the one element that reads no Markdown, and
 * no card lists the entities that a mention needs.
 */
import type { Message } from '../message/body';
import { textOf, type Line, type Span } from '../message/lines';

interface Style {
  readonly weight?: 'Bolder';
  readonly size?: 'Small' | 'Medium';
  readonly fontType?: 'Monospace';
  readonly color?: 'Accent';
  readonly isSubtle?: true;
  readonly selectAction?: { readonly type: 'Action.OpenUrl'; readonly url: string };
}

interface Placement {
  readonly spacing?: 'None' | 'Small' | 'Medium';
  readonly separator?: boolean;
}

export type Element = Placement &
  (
    | {
        readonly type: 'RichTextBlock';
        readonly inlines: readonly (Style & { readonly type: 'TextRun'; readonly text: string })[];
      }
    | { readonly type: 'Container'; readonly style: string; readonly items: readonly Element[] }
  );

/** What a Workflows webhook takes. */
export interface TeamsMessage {
  readonly type: 'message';
  readonly attachments: readonly [
    {
      readonly contentType: 'application/vnd.microsoft.card.adaptive';
      readonly contentUrl: null;
      readonly content: {
        readonly $schema: string;
        readonly type: 'AdaptiveCard';
        readonly version: '1.4';
        readonly msteams: { readonly width: 'Full' };
        readonly body: readonly Element[];
      };
    },
  ];
}

const BANNER: Record<Message['tone'], string> = {
  critical: 'attention',
  warning: 'warning',
  info: 'accent',
  good: 'good',
};

function styleOf(span: Span): Style {
  if (typeof span === 'string') return {};
  switch (span.kind) {
    case 'strong':
      return { weight: 'Bolder' };
    case 'quote':
      return { isSubtle: true };
    case 'link':
      return { color: 'Accent', selectAction: { type: 'Action.OpenUrl', url: span.url } };
    default:
      return { fontType: 'Monospace' };
  }
}

export function richText(line: Line, style: Style = {}): Element {
  // Each run costs bytes, so plain neighbours share one.
  const spans = line.reduce<Span[]>((merged, span) => {
    const last = merged.at(-1);
    return typeof span === 'string' && typeof last === 'string' ? merged.with(-1, last + span) : [...merged, span];
  }, []);
  // Even a run fills in {{DATE(…)}} and {{TIME(…)}}, unless the braces are in two runs.
  const inlines = spans.flatMap((span) =>
    textOf(span)
      .split(/(?<=\{)(?=\{(?:DATE|TIME))/i)
      .map((text) => ({ type: 'TextRun' as const, text, ...style, ...styleOf(span) })),
  );
  return { type: 'RichTextBlock', inlines };
}

/** A command to copy stands in a shaded box. */
export function lineElement(line: Line): Element {
  const [first] = line;
  if (typeof first !== 'object' || first.kind !== 'block') return { ...richText(line), spacing: 'None' };
  const items = first.text.split('\n').map((text) => lineElement([{ kind: 'code', text: text || ' ' }]));
  return { type: 'Container', style: 'emphasis', spacing: 'Small', items };
}

export function banner({ icon, tone, title, account }: Message): Element {
  const headline = richText([`${icon} ${title}`], { weight: 'Bolder', size: 'Medium' });
  return { type: 'Container', style: BANNER[tone], items: [headline, ...(account ? [lineElement([account])] : [])] };
}

export function envelope(body: readonly Element[]): TeamsMessage {
  const content = {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.4',
    msteams: { width: 'Full' },
    body,
  } as const;
  return {
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content }],
  };
}
