import { CloudWatchClient, DescribeAlarmsCommand, type MetricAlarm } from '@aws-sdk/client-cloudwatch';
import { batches } from '../../aws/paging';
import { RUNBOOK_LINK } from '../../model/deployment';
import { plural } from '../../text/prose';
import type { ProbeResult } from '../result';
import { awsCommand, passed, need, RECREATE, type LiveDeployment } from './probe';
import { ownResources } from './resources';

const MaxRecords = 100;

async function describeAlarms({ home }: LiveDeployment, names: readonly string[]): Promise<MetricAlarm[]> {
  const pages = batches(names, MaxRecords).map((AlarmNames) =>
    home.call('cloudwatch:DescribeAlarms', (options) =>
      home.client(CloudWatchClient).send(new DescribeAlarmsCommand({ AlarmNames, MaxRecords }), options),
    ),
  );
  return (await Promise.all(pages)).flatMap((page) => need(page).MetricAlarms ?? []);
}

function troubleWith(deployment: LiveDeployment, alarm: MetricAlarm): ProbeResult[] {
  const { AlarmName: name = '', AlarmDescription = '', StateValue, ActionsEnabled, AlarmActions = [] } = alarm;
  const [says = '', entry = ''] = AlarmDescription.split(RUNBOOK_LINK);
  const trouble: ProbeResult[] = [];
  if (StateValue === 'ALARM' && name !== deployment.outputs.TestAlarmName) {
    trouble.push({
      // That one is about the nodes, and shows that the deployment works.
      status: entry === 'criticalage' ? 'info' : 'warning',
      summary: `${name} is firing. ${says.trim()}`,
      fix: `See docs/runbook.md#${entry}.`,
      runbookEntry: entry,
    });
  }
  if (ActionsEnabled === false) {
    const command = awsCommand(deployment, ['cloudwatch', 'enable-alarm-actions', '--alarm-names', name]);
    trouble.push({ status: 'critical', summary: `${name} has its actions disabled, so it tells nobody.`, command });
  }
  if (!AlarmActions.includes(deployment.outputs.AlarmsTopicArn)) {
    const fix = `In the CloudWatch console, make it notify ${deployment.outputs.AlarmsTopicArn}.`;
    trouble.push({ status: 'critical', summary: `${name} does not notify the alarms topic.`, fix });
  }
  return trouble;
}

export async function checkAlarms(deployment: LiveDeployment): Promise<ProbeResult[]> {
  const names = (await ownResources(deployment, 'AWS::CloudWatch::Alarm')).map(({ name }) => name);
  const found = await describeAlarms(deployment, names);
  const own = found.filter(({ AlarmDescription }) => AlarmDescription?.includes(RUNBOOK_LINK));
  const trouble = [
    ...names
      .filter((name) => !found.some(({ AlarmName }) => AlarmName === name))
      .map((name): ProbeResult => ({ status: 'critical', summary: `${name} has been deleted.`, fix: RECREATE })),
    ...own.flatMap((alarm) => troubleWith(deployment, alarm)),
  ];
  if (trouble.length > 0) return trouble;
  if (own.length === 0) return [{ status: 'critical', summary: 'The stack has none of its alarms.', fix: RECREATE }];
  return [passed(`None of ${plural(own.length, 'alarm')} is firing, and each notifies the topic.`)];
}
