import { createHash } from 'node:crypto';
import type { ScanReport } from '../../../model/scan';
import { utcMinute } from '../../../model/time';
import { feedAges } from '../../../text/feeds';
import { markup, type Markup } from '../../../text/html';
import { standingsOf } from '../accounts';
import { complianceOf } from '../compliance';
import { doubtsOnFlaws } from '../flaws';
import { nothingSeen, subjectOf } from '../summary';
import { accountSection } from './accounts';
import { deadlineSection } from './deadlines';
import { lagSection } from './lag-chart';
import { SCRIPT } from './script';
import { STYLE } from './style';
import { summaryOf } from './summary';
import { findingSection, inventorySection, noteSection, uncheckedSection } from './tables';

const CONTENTS = {
  behind: 'Days behind',
  deadlines: 'Deadlines',
  findings: 'Findings',
  unchecked: 'Not checked',
  inventory: 'Inventory',
};

/** Inline styles size the bars; with every source of content refused, a style can fetch nothing. */
function securityPolicy(): string {
  const hash = createHash('sha256').update(SCRIPT).digest('base64');
  return `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'`;
}

function footerOf({ checks, feeds, generatedAt }: ScanReport): Markup {
  return markup`<footer>
    <p><b>Checks run:</b> ${checks.join(', ')}. ${feedAges(feeds, generatedAt)}</p>
    <p><b>Method:</b> a node pool is within policy when its image was checked, still gets patches, has no finding for an urgent flaw, and is fewer days behind than its warning threshold. 
      Snoozed and unchecked pools count against the share. Days behind count from the day on which the first missed release was built, and a release comes out some days later. 
      A figure marked ≤ counts from the running release, and can only overstate.</p>
    <p>Made by eks-patchwatch from read-only calls to AWS. Dates are in UTC.</p>
  </footer>`;
}

/** One page that needs no other file and makes no request. */
export function renderHtml(report: ScanReport): string {
  const pools = complianceOf(report);
  const time = utcMinute(report.generatedAt);
  const blind =
    report.unchecked.length > 0 ||
    nothingSeen(report) !== undefined ||
    doubtsOnFlaws(report) !== '' ||
    pools.some(({ state }) => state === 'unchecked');
  const page = markup`<!doctype html><html lang="en"${blind && markup` class="blind"`}>
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${{ html: securityPolicy() }}">
      <meta name="referrer" content="no-referrer">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>EKS patch report · ${subjectOf(report)} · ${time}</title>
      <style>${{ html: STYLE }}</style>
      <script>${{ html: SCRIPT }}</script>
    </head>
    <body>
      <header>
        <div>
          <p class="brand">patchwatch</p>
          <h1>EKS patch report</h1>
          <p><b>${subjectOf(report)}</b> · <time datetime="${report.generatedAt}">${time}</time>${report.regions.length > 0 && ` · ${report.regions.join(', ')}`}
            ${report.clusterPattern !== undefined && markup` · <b>only clusters named ${report.clusterPattern}</b>`}</p>
        </div>
        <nav aria-label="Sections">${Object.entries({ ...(report.accounts && { accounts: 'Accounts' }), ...CONTENTS }).map(([id, title]) => markup`<a href="#${id}">${title}</a> `)}</nav>
      </header>
      <main>
        ${summaryOf(report, pools)}
        ${report.accounts && accountSection(standingsOf(report, pools))}
        ${lagSection(report, pools)}
        ${deadlineSection(report)}
        ${findingSection(report)}
        ${uncheckedSection(report, pools)}
        ${noteSection(report)}
        ${inventorySection(report, pools)}
      </main>
      ${footerOf(report)}
    </body>
  </html>`;
  return `${page.html}\n`;
}
