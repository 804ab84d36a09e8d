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
import { exceptionSection, exceptionsIn } from './exceptions';
import { inventorySection } from './inventory';
import { lagSection } from './lag-chart';
import { wholePage } from './page';
import { summaryOf } from './summary';
import { findingSection, noteSection, uncheckedSection } from './tables';

function footerOf({ checks, feeds, generatedAt }: ScanReport): Markup {
  return markup`
    <p><b>Checks run:</b> ${checks.join(', ')}. ${feedAges(feeds, generatedAt)}</p>
    <p><b>Method:</b> a node pool is within policy when its image was checked, still gets patches, has no finding for an urgent flaw, and is fewer days behind than its warning threshold. 
      Snoozed and unchecked pools count against the share. Days behind count from the day on which the first missed release was built, and a release comes out some days later. 
      A figure marked ≤ counts from the running release, and can only overstate.</p>
    <p>Made by eks-patchwatch from read-only calls to AWS. Dates are in UTC.</p>`;
}

export function renderHtml(report: ScanReport): string {
  const pools = complianceOf(report);
  const exceptions = exceptionsIn(report);
  const time = utcMinute(report.generatedAt);
  return wholePage({
    heading: 'EKS patch report',
    subject: `${subjectOf(report)} · ${time}`,
    lead: markup`<b>${subjectOf(report)}</b> · <time datetime="${report.generatedAt}">${time}</time>${report.regions.length > 0 && ` · ${report.regions.join(', ')}`}
      ${report.clusterPattern !== undefined && markup` · <b>only clusters named ${report.clusterPattern}</b>`}`,
    contents: {
      ...(report.accounts && { accounts: 'Accounts' }),
      ...{ behind: 'Days behind', deadlines: 'Deadlines', findings: 'Findings' },
      ...(exceptions.length > 0 && { exceptions: 'Exceptions' }),
      ...{ unchecked: 'Not checked', inventory: 'Inventory' },
    },
    blind:
      report.unchecked.length > 0 ||
      nothingSeen(report) !== undefined ||
      doubtsOnFlaws(report) !== '' ||
      pools.some(({ state }) => state === 'unchecked'),
    main: [
      summaryOf(report, pools),
      report.accounts && accountSection(standingsOf(report, pools)),
      lagSection(report, pools),
      deadlineSection(report),
      findingSection(report),
      exceptionSection(exceptions, report),
      uncheckedSection(report, pools),
      noteSection(report),
      inventorySection(report, pools),
    ],
    footer: footerOf(report),
  });
}
