import { withoutFixParts, type ScanReport } from '../../model/scan';
import { renderJson } from '../../text/json';
import type { Screen } from '../../text/terminal';
import { renderCsv } from './csv';
import { renderHtml } from './html';
import { renderMarkdown } from './markdown';
import { renderTable } from './table';
import type { TableOptions } from './table-summary';

/** The values of `scan --format`. The first is the default. */
export const SCAN_FORMATS = {
  table: renderTable,
  json: (report) => renderJson(withoutFixParts(report)),
  html: renderHtml,
  csv: renderCsv,
  markdown: renderMarkdown,
} satisfies Record<string, (report: ScanReport, screen: Screen, options: TableOptions) => string>;

export type ScanFormat = keyof typeof SCAN_FORMATS;
