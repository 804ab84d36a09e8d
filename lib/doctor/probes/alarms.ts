import { CloudFormationClient, ListStackResourcesCommand } from '@aws-sdk/client-cloudformation';
import { CloudWatchClient, DescribeAlarmsCommand, type MetricAlarm } from '@aws-sdk/client-cloudwatch';
import { batches, readPages } from '../../aws/paging';
import { RUNBOOK_LINK } from '../../model/deployment';
import { plural } from '../../text/prose';
import type { ProbeResult } from '../result';
import { awsCommand, passed, need, needAll, RECREATE, type LiveDeployment } from './probe';

const MaxRecords = 100;

async function alarmNames({ home, stack, outputs }: LiveDeployment): Promise<string[]> {
  const resources = await readPages(home, 'cloudformation:ListStackResources', async (NextToken, options) => {
    const command = new ListStackResourcesCommand({ StackName: stack, NextToken });
    const page = await home.client(CloudFormationClient).send(command, options);
    return [page.StackResourceSummaries, page.NextToken];
  });
  const alarms = needAll(resources).filter(({ ResourceType }) => ResourceType === 'AWS::CloudWatch::Alarm');
  // In a user's own stack, the construct's logical ids all start with its path.
  const known = alarms.find(({ PhysicalResourceId }) => PhysicalResourceId === outputs.TestAlarmName);
  const prefix = known?.LogicalResourceId?.replace(/OnlyATest\w*$/, '') ?? '';
  return alarms.flatMap(({ LogicalResourceId: id, PhysicalResourceId = [] }) =>
    id?.startsWith(prefix) ? PhysicalResourceId : [],
  );
}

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
      status: 'warning',
      summary: `${name} is firing. ${says.trim()}`,
      fix: `See docs/runbook.md#${entry}.`,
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
  const names = await alarmNames(deployment);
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
