/** Whether each route has what it needs to post: its stored values, or a recipient who has confirmed. */
import { NEEDS_CLI_V2 } from '../../config/problems';
import { parseArn } from '../../model/arn';
import { failure } from '../../model/read';
import type { RouteSummary, StoredAt } from '../../model/route-summary';
import { destinationOf } from '../../watch/delivery/destinations';
import { storedReader, type StoredValue } from '../../watch/delivery/stored-value';
import type { ProbeResult } from '../result';
import { routesIn } from '../routes';
import { awsCommand, calling, need, passed, type LiveDeployment, type Probe } from './probe';
import { confirmation } from './subscriptions';

async function storedValue(
  deployment: LiveDeployment,
  { store, id }: StoredAt,
  kind: StoredValue,
): Promise<ProbeResult> {
  const isSecret = store === 'secret';
  const action = isSecret ? 'secretsmanager:GetSecretValue' : 'ssm:GetParameter';
  const read = await calling(action, storedReader({ region: deployment.region })({ store, name: id }, kind));
  if (read.ok) return passed(`${id} holds ${kind.what}.`);
  // That says nothing about the notifier, which has a role of its own.
  if (read.kind === 'denied') need(failure('denied', `${action} is denied on ${id}`));
  const isNew = read.kind === 'absent' && !id.startsWith('arn:');
  const words = isSecret
    ? ['secretsmanager', ...(isNew ? ['create-secret', '--name'] : ['put-secret-value', '--secret-id']), id]
    : ['ssm', 'put-parameter', '--name', id, '--type', 'SecureString', '--overwrite'];
  const command = awsCommand(deployment, words, parseArn(id).region);
  const variable = kind.what.endsWith('URL') ? 'url' : 'key';
  return {
    status: 'critical',
    summary: `${read.reason}.`,
    fix: `${NEEDS_CLI_V2} Run this, then paste ${kind.paste}:`,
    command: `read -rs ${variable} && ${command} ${isSecret ? '--secret-string' : '--value'} "$${variable}"`,
  };
}

function probesOf(deployment: LiveDeployment, route: RouteSummary): Probe[] {
  if (route.type === 'email') {
    const loss = { status: 'critical', of: 'alerts' } as const;
    return [{ check: 'email', run: () => confirmation(deployment, route.topicArn, route.address, loss) }];
  }
  const { stored, signing } = destinationOf(route.type);
  const probe = (check: string, at?: StoredAt, kind?: StoredValue): Probe[] =>
    at && kind ? [{ check, run: () => storedValue(deployment, at, kind) }] : [];
  return [
    ...probe(route.type === 'pagerduty' ? 'integration-key' : 'webhook', route, stored),
    ...probe('signing-secret', route.signing, signing),
  ];
}

export function routeProbes(deployment: LiveDeployment): Probe[] {
  return routesIn(deployment.summary).flatMap((route) =>
    probesOf(deployment, route).map((probe) => ({ ...probe, subject: route.name, routeType: route.type })),
  );
}
