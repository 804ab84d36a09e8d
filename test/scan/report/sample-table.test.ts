import { renderTable } from '../../../lib/scan/report/table';
import { SAMPLE_REGIONS, sampleAccount } from '../../sandbox/account';
import { start } from '../harness';

test('the table joins one cause across checks, orders an upgrade, and says what AWS patches', async () => {
  const { report } = await (await start(sampleAccount())).scan({ regions: SAMPLE_REGIONS });
  const blocks = renderTable(report, { width: Infinity, colour: false }).split('\n\n');
  expect(blocks.filter((block) => /· (insight|version-support)/.test(block))).toEqual([
    expect.stringMatching(/^WARNING +reports .* version-support\n[^]*\n +also +reports .* insight\n/),
  ]);
  expect(blocks.filter((block) => block.startsWith('ORDER'))).toEqual([
    expect.stringMatching(/reports.*\n +1\. ami-end-of-life.*\n +2\. addon-behind.*insight.*\n +3\. version-support/),
  ]);
  expect(blocks).toContain(
    'Patched by AWS, and not checked here: staging auto-mode/general-purpose, payments fargate/jobs',
  );
});
