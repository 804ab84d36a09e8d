import fc from 'fast-check';
import { renderCsv } from '../../../lib/scan/report/csv';
import { csvText } from '../../../lib/text/csv';
import { cluster, findingOn, PLACE, pool, reportOf, SNOOZED } from './reports';

/** Reads RFC 4180, and throws on anything else. */
function parse(text) {
  const field = /(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r\n)/y;
  const rows = [[]];
  while (field.lastIndex < text.length) {
    const [, quoted, bare, end] = field.exec(text);
    rows.at(-1).push(bare ?? quoted.replaceAll('""', '"'));
    if (end !== ',') rows.push([]);
  }
  return rows.slice(0, -1);
}

function records(report) {
  const [heading, ...rows] = parse(renderCsv(report));
  return rows.map((row) => Object.fromEntries(heading.map((name, i) => [name, row[i]])));
}

test('the columns are stable, and a clean scan has only them', () => {
  expect(renderCsv(reportOf([cluster(), pool('web', 0)]))).toBe(
    'status,severity,check,account,region,cluster,resource,summary,current,recommended,daysBehind,releasesBehind,' +
      'estimated,deadline,fix,fixKind,notes,snoozedUntil,snoozeReason,tags,id,accountName,generatedAt,cves,flawData,snoozedBy,snoozeAddedOn\r\n',
  );
});

test('each finding and each unchecked item has a row', () => {
  const findings = [findingOn(pool('old', 90), { snoozed: SNOOZED }), findingOn(pool('web', 31, { tags: { a: 'b' } }))];
  const unchecked = [{ account: PLACE.account, region: 'us-east-2', reason: 'denied' }];
  expect(records(reportOf([cluster()], { findings, unchecked }))).toMatchObject([
    { status: 'open', severity: 'warning', daysBehind: '31', fix: findings[1].fix, tags: '{"a":"b"}' },
    { status: 'snoozed', severity: 'critical', snoozedUntil: SNOOZED.until, snoozeReason: SNOOZED.reason },
    { status: 'unchecked', region: 'us-east-2', cluster: '', summary: 'denied', account: PLACE.account },
  ]);
});

test('a scan that saw no cluster does not look clean', () => {
  expect(records(reportOf([]))).toMatchObject([{ status: 'unchecked', summary: expect.stringMatching(/^No EKS/) }]);
});

test('numbers, account ids and versions are written as they are', () => {
  expect(csvText([[-3, 0, '011122223333', '1.30', true, undefined]])).toBe('-3,0,011122223333,1.30,true,\r\n');
});

test.each(['=1+1', '+1', '-1+1', '@SUM(A1)', ' =1', '\t=1', '＝1'])('%j is not a formula', (text) => {
  expect(parse(csvText([[text]]))).toEqual([[`'${text.replace('\t', ' ')}`]]);
});

test('any text stays in its cell, and starts no formula where cells end at semicolons', () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'a1 ,;"\r\n\t=+-@\x1b') });
  fc.assert(
    fc.property(awkward, (text) => {
      const csv = csvText([['first', text, 'last']]);
      expect(parse(csv)).toEqual([['first', expect.not.stringMatching(/^\s*[=+\-@]/), 'last']]);
      expect(csv).not.toMatch(/[;\n][ "]*[=+\-@]/);
    }),
    { numRuns: 500 },
  );
  expect(parse(csvText([['a "b",\nc']]))).toEqual([['a "b",\nc']]);
});

test("the fixes of a cluster's upgrade say their turn and what comes before, and no others do", () => {
  const findings = [
    findingOn(cluster(), { check: 'version-support', severity: 'critical', step: 5 }),
    findingOn(pool('web', 40), { step: 2 }),
    findingOn(pool('web', 31, { cluster: 'staging' }), { step: 2 }),
  ];
  const turns = records(reportOf([cluster()], { findings })).map(({ notes }) => notes);
  expect(turns).toEqual([
    'Step 2 of 2 in the upgrade of prod. Before it: 1. update nodegroup/web.',
    'Step 1 of 2 in the upgrade of prod.',
    '',
  ]);
});
