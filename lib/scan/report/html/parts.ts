/** The pieces that several sections of the page use. */
import { splitResource, type Unchecked } from '../../../model/finding';
import type { Severity } from '../../../model/severity';
import { markup, type Content, type Markup } from '../../../text/html';
import type { PoolState } from '../compliance';

/** Each is also a CSS class, which gives it a colour and a shape. */
export type State = PoolState | Severity;

export const LABELS: Readonly<Record<State, string>> = {
  ended: 'End of life',
  critical: 'Critical',
  warning: 'Warning',
  info: 'Info',
  unchecked: 'Not checked',
  snoozed: 'Snoozed',
  within: 'Within policy',
  aws: 'Patched by AWS',
};

export function badge(state: State, label = LABELS[state]): Markup {
  return markup`<span class="badge ${state}">${label}</span>`;
}

export function figure(count: number): string {
  return count.toLocaleString('en-US');
}

/** A CSS length within a chart. */
export function percent(part: number, whole: number): string {
  return `${Math.round(1000 * Math.min(1, Math.max(0, part / whole))) / 10}%`;
}

export function place({ region, cluster, resource }: Pick<Unchecked, 'region' | 'cluster' | 'resource'>): Markup {
  const { kind, name } = cluster === undefined ? {} : splitResource(resource ?? 'cluster');
  const title = [cluster ?? 'Every cluster', name].filter(Boolean).join(' / ');
  return markup`<b>${title}</b> <small>${region}${kind && ` · ${kind}`}</small>`;
}

export function section(id: string, title: string, lead: Content, body: Content): Markup {
  return markup`<section id="${id}" aria-labelledby="${id}-title">
    <h2 id="${id}-title">${title}</h2><p class="lead">${lead}</p>${body}
  </section>`;
}

export function fold(summary: Content, body: Content): Markup {
  return markup`<details><summary>${summary}</summary>${body}</details>`;
}
