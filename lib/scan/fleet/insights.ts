import { DescribeInsightCommand, EKSClient, ListInsightsCommand, type InsightSummary } from '@aws-sdk/client-eks';
import { readPages } from '../../aws/paging';
import type { RegionApi } from '../../aws/session';
import type { Insight } from '../../model/fleet';
import { valueOf, type Listing } from '../../model/read';
import { maxResults } from './eks';

/** The summary holds the status, so a description that fails costs only the advice. */
async function describe(api: RegionApi, clusterName: string, summary: InsightSummary): Promise<Insight> {
  const { id, name = 'Unnamed insight', insightStatus: { status = 'UNKNOWN', reason } = {} } = summary;
  if (status === 'UNKNOWN') return { name, status, reason };
  const details = await api.call('eks:DescribeInsight', async (options) => {
    const { insight } = await api.client(EKSClient).send(new DescribeInsightCommand({ clusterName, id }), options);
    const resources = insight?.resources
      ?.filter(({ insightStatus }) => insightStatus?.status !== 'PASSING')
      .flatMap(({ kubernetesResourceUri, arn }) => kubernetesResourceUri ?? arn ?? []);
    return { recommendation: insight?.recommendation, resources };
  });
  return { name, status, reason, ...valueOf(details) };
}

export async function readInsights(api: RegionApi, clusterName: string): Promise<Listing<Insight>> {
  const { items, failure } = await readPages(api, 'eks:ListInsights', async (nextToken, options) => {
    const filter = { categories: ['UPGRADE_READINESS' as const] };
    const command = new ListInsightsCommand({ clusterName, filter, maxResults, nextToken });
    const page = await api.client(EKSClient).send(command, options);
    return [page.insights?.filter(({ insightStatus }) => insightStatus?.status !== 'PASSING'), page.nextToken];
  });
  return { items: await Promise.all(items.map((summary) => describe(api, clusterName, summary))), failure };
}
