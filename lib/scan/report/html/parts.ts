/** The pieces that several sections of the page use. */
import { groupBy } from '../../../model/collections';
import { splitResource, type Finding, type Location, type Unchecked } from '../../../model/finding';
import type { Severity } from '../../../model/severity';
import { siteOf, type Naming } from '../../../text/accounts';
import { placeOf, tallyOf } from '../../../text/findings';
import { markup, type Content, type Markup } from '../../../text/html';
import { POOL_STATES, type PoolCompliance, type PoolState } from '../compliance';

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

/** Best first. */
export function countsOf(pools: readonly PoolCompliance[]): { state: PoolState; count: number }[] {
  const byState = groupBy(pools, ({ state }) => state);
  return POOL_STATES.toReversed().flatMap((state) => {
    const count = byState.get(state)?.length;
    return count ? [{ state, count }] : [];
  });
}

/** One bar for the pools that count towards a share. */
export function stack(pools: readonly PoolCompliance[]): Markup {
  const parts = countsOf(pools).map(
    ({ state, count }) => state !== 'aws' && markup`<i class="${state}" style="flex:${count}"></i>`,
  );
  return markup`<div class="stack" aria-hidden="true">${parts}</div>`;
}

export function findingBadges(findings: readonly Finding[]): Content {
  return tallyOf(findings).map(({ state, count }) => markup`${badge(state, `${figure(count)} ${state}`)} `);
}

export function place(item: Pick<Unchecked, keyof Location>, naming: Naming): Markup {
  const { cluster, resource } = item;
  const { kind, name } = cluster === undefined ? {} : splitResource(resource ?? 'cluster');
  const title = [cluster ?? placeOf(item).replace(/^./, (first) => first.toUpperCase()), name]
    .filter(Boolean)
    .join(' / ');
  return markup`<b>${title}</b> <small>${siteOf(naming, item)}${kind && ` · ${kind}`}</small>`;
}

export function section(id: string, title: string, lead: Content, body: Content): Markup {
  return markup`<section id="${id}" aria-labelledby="${id}-title">
    <h2 id="${id}-title">${title}</h2><p class="lead">${lead}</p>${body}
  </section>`;
}

export function fold(summary: Content, body: Content): Markup {
  return markup`<details><summary>${summary}</summary>${body}</details>`;
}

export function days(count: number | undefined, estimated = false): Content {
  return count !== undefined && markup`${estimated && '≤ '}${figure(count)}<span class="unit"> d</span>`;
}

/** What people search by, and a row does not show as they would type it. */
export function searchWords({
  cluster,
  resource,
  tags = {},
}: Pick<Unchecked, 'cluster' | 'resource' | 'tags'>): string {
  const tagged = Object.entries(tags).map(([name, value]) => `${name}=${value}`);
  return [cluster !== undefined && `${cluster}/${resource ?? ''}`, ...tagged].filter(Boolean).join(' ');
}

export function tile(target: string, title: string, value: string, detail: Content): Markup {
  return markup`<a class="card tile" href="#${target}"><h2>${title}</h2><strong>${value}</strong><small>${detail}</small></a>`;
}

/** A small table that is neither sorted nor filtered. */
export function figureTable(label: string, headings: readonly string[], rows: readonly Markup[]): Markup {
  const head = headings.map((title) => markup`<th scope="col">${title}</th>`);
  return markup`<table class="figures" aria-label="${label}"><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table>`;
}
