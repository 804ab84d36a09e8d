import { CloudFormationClient, ListStackResourcesCommand } from '@aws-sdk/client-cloudformation';
import { CloudWatchClient, DescribeAlarmsCommand, type MetricAlarm } from '@aws-sdk/client-cloudwatch';
import { batches, readPages } from '../../aws/paging';
import { RUNBOOK_LINK } from '../../model/deployment';
import { plural } from '../../text/prose';
import type { Verdict } from '../result';
import { awsCommand, good, need, needAll, RECREATE, type Patient } from './probe';

const MaxRecords = 100;

async function alarmNames({ home, stack, outputs }: Patient): Promise<string[]> {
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

async function describeAlarms({ home }: Patient, names: readonly string[]): Promise<MetricAlarm[]> {
  const pages = batches(names, MaxRecords).map((AlarmNames) =>
    home.call('cloudwatch:DescribeAlarms', (options) =>
      home.client(CloudWatchClient).send(new DescribeAlarmsCommand({ AlarmNames, MaxRecords }), options),
    ),
  );
  return (await Promise.all(pages)).flatMap((page) => need(page).MetricAlarms ?? []);
}

function troubleWith(patient: Patient, alarm: MetricAlarm): Verdict[] {
  const { AlarmName: name = '', AlarmDescription = '', StateValue, ActionsEnabled, AlarmActions = [] } = alarm;
  const [says = '', entry = ''] = AlarmDescription.split(RUNBOOK_LINK);
  const trouble: Verdict[] = [];
  if (StateValue === 'ALARM' && name !== patient.outputs.TestAlarmName) {
    trouble.push({
      status: 'warning',
      summary: `${name} is firing. ${says.trim()}`,
      fix: `See docs/runbook.md#${entry}.`,
    });
  }
  if (ActionsEnabled === false) {
    const command = awsCommand(patient, ['cloudwatch', 'enable-alarm-actions', '--alarm-names', name]);
    trouble.push({ status: 'critical', summary: `${name} has its actions disabled, so it tells nobody.`, command });
  }
  if (!AlarmActions.includes(patient.outputs.AlarmsTopicArn)) {
    const fix = `In the CloudWatch console, make it notify ${patient.outputs.AlarmsTopicArn}.`;
    trouble.push({ status: 'critical', summary: `${name} does not notify the alarms topic.`, fix });
  }
  return trouble;
}

export async function checkAlarms(patient: Patient): Promise<Verdict[]> {
  const names = await alarmNames(patient);
  const found = await describeAlarms(patient, names);
  const own = found.filter(({ AlarmDescription }) => AlarmDescription?.includes(RUNBOOK_LINK));
  const trouble = [
    ...names
      .filter((name) => !found.some(({ AlarmName }) => AlarmName === name))
      .map((name): Verdict => ({ status: 'critical', summary: `${name} has been deleted.`, fix: RECREATE })),
    ...own.flatMap((alarm) => troubleWith(patient, alarm)),
  ];
  if (trouble.length > 0) return trouble;
  if (own.length === 0) return [{ status: 'critical', summary: 'The stack has none of its alarms.', fix: RECREATE }];
  return [good(`None of ${plural(own.length, 'alarm')} is firing, and each notifies the topic.`)];
}
