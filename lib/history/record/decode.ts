/** Reads a saved scan back. */
import { gunzipSync } from 'node:zlib';
import * as z from 'zod/mini';
import { SEVERITIES } from '../../model/severity';
import { decodeText, SAVE_AS_UTF8, undecodedLine } from '../../text/decode';
import { openScan, RECORD_VERSION, type SavedScan } from '../../watch/store/record-format';

/** Far above the largest fleet's scan, and low enough that a wrong file cannot exhaust memory. */
const LARGEST_JSON = 256 * 2 ** 20;

const text = z.string();
const texts = z.array(text);
const moment = z.iso.datetime();
const maybeText = z.optional(text);
const days = z.optional(z.number());
const location = { account: text, region: text, cluster: text, resource: text };
const snoozed = z.optional(z.object({ until: z.iso.date(), reason: text, by: maybeText, addedOn: maybeText }));
const thresholds = { warnAfterDays: days, criticalAfterDays: days, supportWarnDays: days };
const pattern = z.union([text, texts]);
const match = z.catchall(z.object({ tags: z.optional(z.record(text, pattern)) }), pattern);

/** The fields that a reader relies on. Others pass unread, a later release's too. */
const SHAPE = z.object({
  recordVersion: z.literal([1, RECORD_VERSION]),
  finishedAt: moment,
  settings: z.object({
    policy: z.object(thresholds),
    overrides: z.array(z.object({ match, ...thresholds, reason: maybeText })),
    snoozes: z.array(z.object({ match, until: z.iso.date(), reason: text })),
  }),
  report: z.object({
    generatedAt: moment,
    account: text,
    accountName: maybeText,
    accounts: z.optional(z.array(z.object({ id: text, name: maybeText, regions: texts }))),
    regions: texts,
    checks: texts,
    findings: z.array(
      z.object({
        ...location,
        id: text,
        check: text,
        severity: z.enum(SEVERITIES),
        daysBehind: days,
        cves: z.optional(texts),
        snoozed,
      }),
    ),
    flaws: z.optional(z.array(z.object({ id: text, reasons: texts }))),
    unchecked: z.array(z.object({ region: text, reason: text, snoozed })),
    inventory: z.array(
      z.object({
        ...location,
        kubernetesVersion: maybeText,
        current: maybeText,
        daysBehind: days,
        createdAt: z.optional(moment),
        policy: z.object({ warnAfterDays: z.number() }),
      }),
    ),
  }),
  judged: texts,
  listed: texts,
  flapping: texts,
  announced: z.optional(z.record(text, moment)),
});

/** Takes a copy that has been unzipped too. */
export function decodeScan(bytes: Uint8Array): SavedScan | { problem: string } {
  let json: unknown;
  try {
    const zipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
    const plain = zipped ? gunzipSync(bytes, { maxOutputLength: LARGEST_JSON }) : bytes;
    const written = decodeText(plain);
    json = JSON.parse(written);
    const line = undecodedLine(plain, written);
    if (line !== undefined) return { problem: `it is not UTF-8 text at line ${line}: ${SAVE_AS_UTF8}` };
  } catch {
    return { problem: 'it is damaged: not complete gzip or JSON' };
  }
  const version = z.object({ recordVersion: z.number() }).safeParse(json).data?.recordVersion;
  if (version === undefined) return { problem: 'it is not a saved scan' };
  if (version > RECORD_VERSION) {
    return {
      problem: `it has format version ${version}, and this patchwatch reads ${RECORD_VERSION}: upgrade patchwatch`,
    };
  }
  const issue = SHAPE.safeParse(json).error?.issues[0];
  return issue ? { problem: `it is damaged at ${issue.path.join('.')}` } : openScan(json as SavedScan);
}
