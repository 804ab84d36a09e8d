import { renderJson } from '../../../text/json';
import type { Screen } from '../../../text/terminal';
import type { ExposureReport } from '../result';
import { renderExposureCsv } from './csv';
import { renderExposureMarkdown } from './markdown';
import { renderExposureTable } from './table';

function renderExposureJson(report: ExposureReport): string {
  const cves = report.cves.map((flaw) => ({
    ...flaw,
    pools: flaw.pools.map((pool) => ({ ...pool, fixParts: undefined })),
  }));
  return renderJson({ ...report, cves });
}

export const EXPOSURE_FORMATS = {
  table: renderExposureTable,
  json: renderExposureJson,
  csv: renderExposureCsv,
  markdown: renderExposureMarkdown,
} satisfies Record<string, (report: ExposureReport, screen: Screen) => string>;
