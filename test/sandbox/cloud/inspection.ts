/** The calls with which a person looks at a deployment, answered from its resources. */
import type { Service } from '../server';
import { AwsError, jsonCall, jsonInput, queryCall, queryInput } from '../wire';
import type { Alarms } from './alarms';
import type { Lambda } from './lambda';
import type { Stacks } from './stacks';
import { list, type Cloud } from './state';

/** One entry a page, so that a reader that does not page fails. */
function paged<T>(entries: T[], token: string | null) {
  const index = Number(token ?? 0);
  return { entries: entries.slice(index, index + 1), NextToken: index + 1 < entries.length ? index + 1 : undefined };
}

export function cloudFormationService(cloud: Cloud, stacks: Stacks): Service {
  return (request) => {
    const { operation, input } = queryInput(request);
    const name = input.get('StackName');
    return queryCall(`cloudformation:${operation}`, ['*'], () => {
      const found = stacks.described.filter(
        ({ StackName, StackId }) =>
          StackId.split(':')[3] === request.region && (name === null || name === StackName || name === StackId),
      );
      if (name !== null && found.length === 0) {
        throw new AwsError(400, 'ValidationError', `Stack with id ${name} does not exist`);
      }
      if (operation === 'DescribeStacks') {
        const { entries, NextToken } = paged(found, input.get('NextToken'));
        return { Stacks: entries, NextToken };
      }
      const resources = cloud.resources.filter(({ stack }) => stack === found[0].StackName);
      return {
        StackResourceSummaries: resources.map(({ id, ref, type }) => ({
          LogicalResourceId: id,
          PhysicalResourceId: ref,
          ResourceType: type,
        })),
      };
    });
  };
}

export function eventBridgeService(cloud: Cloud): Service {
  return (request) => {
    const { operation, input } = jsonInput(request);
    return jsonCall(`events:${operation}`, ['*'], () => {
      const rules = cloud.all('Events::Rule').filter(({ region }) => region === request.region);
      if (operation === 'ListRuleNamesByTarget') {
        const aimed = rules.filter(({ props }) => list(props.Targets).some(({ Arn }) => Arn === input.TargetArn));
        return { RuleNames: aimed.map(({ ref }) => ref) };
      }
      const rule = rules.find(({ ref }) => ref === (input.Name ?? input.Rule));
      if (!rule) throw new AwsError(400, 'ResourceNotFoundException', 'Rule does not exist on EventBus default.');
      const { State, EventPattern, Targets } = rule.props;
      return operation === 'DescribeRule'
        ? { Name: rule.ref, State, EventPattern: JSON.stringify(EventPattern) }
        : { Targets: list(Targets) };
    });
  };
}

export function cloudWatchService(cloud: Cloud, alarms: Alarms): Service {
  return (request) => {
    const { operation, input } = jsonInput(request);
    const operations: Record<string, () => unknown> = {
      DescribeAlarms: () => ({
        MetricAlarms: cloud
          .all('CloudWatch::Alarm')
          .filter(({ ref }) => input.AlarmNames.includes(ref))
          .map((alarm) => ({
            AlarmName: alarm.ref,
            AlarmDescription: alarm.props.AlarmDescription,
            ActionsEnabled: alarm.props.ActionsEnabled ?? true,
            AlarmActions: alarm.props.AlarmActions,
            StateValue: alarms.stateOf(alarm),
          })),
      }),
      SetAlarmState: () => {
        const alarm = cloud.find('CloudWatch::Alarm', input.AlarmName);
        if (!alarm) throw new AwsError(404, 'ResourceNotFound', 'The alarm does not exist');
        alarms.set(alarm, input.StateValue, input.StateReason);
      },
      DescribeAlarmHistory: () => ({
        AlarmHistoryItems: alarms.actions
          .filter(({ alarm }) => alarm === input.AlarmName)
          .map(({ at, topic, succeeded }) => ({
            Timestamp: at / 1000,
            HistoryItemType: 'Action',
            HistorySummary: `${succeeded ? 'Successfully executed' : 'Failed to execute'} action ${topic}`,
          }))
          .reverse(),
      }),
    };
    return jsonCall(`cloudwatch:${operation}`, ['*'], operations[operation]);
  };
}

/** FilterLogEvents, with no pattern. Its first page is empty, as it may be on AWS. */
export function logsService(cloud: Cloud, lambda: Lambda): Service {
  return (request) => {
    const { logGroupName, startTime = 0, nextToken } = jsonInput(request).input;
    return jsonCall('logs:FilterLogEvents', ['*'], () => {
      if (!cloud.find('Logs::LogGroup', logGroupName)) {
        throw new AwsError(400, 'ResourceNotFoundException', 'The specified log group does not exist.');
      }
      if (nextToken === undefined) return { events: [], nextToken: 'rest' };
      const lines = lambda.logs.filter(({ group, at }) => group === logGroupName && at >= startTime);
      return { events: lines.map(({ at, line }) => ({ timestamp: at, message: `${line}\n` })) };
    });
  };
}

/** Lambda's ListEventSourceMappings. */
export function eventSourcesService(cloud: Cloud): Service {
  return ({ url }) =>
    jsonCall('lambda:ListEventSourceMappings', ['*'], () => ({
      EventSourceMappings: cloud
        .all('Lambda::EventSourceMapping')
        .filter(({ props }) => props.EventSourceArn === url.searchParams.get('EventSourceArn'))
        .map(({ ref, props }) => ({ UUID: ref, State: props.Enabled === false ? 'Disabled' : 'Enabled' })),
    }));
}
