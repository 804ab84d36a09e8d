import * as z from 'zod/mini';
import type { ClusterName, HealthNotice } from '../../model/alert';
import { parseArn } from '../../model/arn';
import { isoDay } from '../../model/time';
import { truncate } from '../../text/prose';

const MOST_DESCRIPTION = 2500;
const CLUSTER_ARN = /^arn:[^:]+:eks:([^:]+):\d*:(?:cluster|nodegroup|addon|fargateprofile)\/([^/]+)/;
/** What AWS Health puts in place of a resource when a notice is about the account. */
const NO_RESOURCE = /^(AWS_ACCOUNT|UNKNOWN|\d{12}|)$/;

const text = z.nullish(z.string());
const count = z.nullish(z.coerce.number().check(z.minimum(1)));
const required = z.string().check(z.minLength(1));

// AWS's own examples omit fields that its schema requires, so only what identifies a notice is required here.
const EVENT = z.object({
  account: text,
  region: text,
  resources: z.nullish(z.array(z.string())),
  detail: z.object({
    eventArn: required,
    eventTypeCode: required,
    eventRegion: text,
    affectedAccount: text,
    communicationId: text,
    statusCode: text,
    startTime: text,
    lastUpdatedTime: text,
    page: count,
    totalPages: count,
    eventDescription: z.nullish(z.array(z.object({ language: text, latestDescription: text }))),
    eventMetadata: z.nullish(z.object({ deprecated_versions: text })),
    affectedEntities: z.nullish(z.array(z.object({ entityValue: text, status: text, statusCode: text }))),
  }),
});

export interface Entity extends ClusterName {
  readonly resolved: boolean;
}

/** The part of a notice that every one of its pages repeats. */
export type NoticeHead = Omit<HealthNotice, 'clusters' | 'clusterCount' | 'daysLeft' | 'incomplete'>;

/** One page of one sending of a notice. */
export interface HealthPage {
  readonly head: NoticeHead;
  /** Shared by the pages of one sending. */
  readonly sending: string;
  readonly updatedAt?: string;
  readonly page: number;
  readonly totalPages: number;
  readonly entities: readonly Entity[];
}

function moment(value: string | null | undefined): string | undefined {
  const time = Date.parse(value ?? '');
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}

function statusOf(statusCode: string): HealthNotice['status'] {
  if (/^(closed|resolved)$/i.test(statusCode)) return 'closed';
  return /^upcoming$/i.test(statusCode) ? 'upcoming' : 'open';
}

function entity(value: string, status: string, eventRegion: string): Entity[] {
  if (NO_RESOURCE.test(value)) return [];
  const [, region = eventRegion, cluster = value] = CLUSTER_ARN.exec(value) ?? [];
  return [{ region, cluster: truncate(cluster, 120), resolved: /^resolved$/i.test(status) }];
}

/** Reads an EventBridge event from AWS Health. Throws on anything else, so that Lambda keeps the event. */
export function parseHealthEvent(event: unknown, ownAccount: string): HealthPage {
  const parsed = EVENT.safeParse(event);
  if (!parsed.success) {
    const fields = parsed.error.issues.map(({ path }) => path.join('.') || 'the event itself');
    throw new Error(`Not an AWS Health event. Missing or of the wrong type: ${fields.join(', ')}`);
  }
  const { detail, resources } = parsed.data;
  // The envelope names where the event was delivered, which may be a backup region or a delegated account.
  const region = detail.eventRegion ?? parseArn(detail.eventArn).region ?? parsed.data.region ?? 'global';
  const descriptions = detail.eventDescription ?? [];
  const description = descriptions.find(({ language }) => language?.startsWith('en')) ?? descriptions[0];
  const start = detail.eventTypeCode.includes('LIFECYCLE') ? moment(detail.startTime) : undefined;
  const versions = detail.eventMetadata?.deprecated_versions;
  return {
    head: {
      eventArn: detail.eventArn,
      code: detail.eventTypeCode,
      account: detail.affectedAccount ?? parsed.data.account ?? ownAccount,
      region,
      status: statusOf(detail.statusCode ?? ''),
      deadline: start && isoDay(start),
      versions: versions ? truncate(versions, 100) : undefined,
      description: truncate(description?.latestDescription ?? '', MOST_DESCRIPTION),
    },
    sending: detail.communicationId?.replace(/-\d+$/, '') ?? '',
    updatedAt: moment(detail.lastUpdatedTime),
    page: detail.page ?? 1,
    totalPages: detail.totalPages ?? 1,
    entities: detail.affectedEntities?.length
      ? detail.affectedEntities.flatMap((item) =>
          entity(item.entityValue ?? '', item.status ?? item.statusCode ?? '', region),
        )
      : (resources ?? []).flatMap((value) => entity(value, '', region)),
  };
}
