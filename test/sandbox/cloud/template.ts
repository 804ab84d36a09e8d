import { list, type Cloud, type Json, type Resource } from './state';
import type { Assembly } from './synth';

export type Stack = Assembly['stacks'][number];

/** For each type: its ARN after the partition, and whether `Ref` gives that ARN. Otherwise `Ref` gives its name. */
const ARNS: Record<string, [arn: string, isRef?: true]> = {
  'AWS::CloudWatch::Alarm': ['cloudwatch:REGION:ACCOUNT:alarm:NAME'],
  'AWS::DynamoDB::Table': ['dynamodb:REGION:ACCOUNT:table/NAME'],
  'AWS::Events::Rule': ['events:REGION:ACCOUNT:rule/NAME'],
  'AWS::IAM::Role': ['iam::ACCOUNT:rolePATHNAME'],
  'AWS::KMS::Key': ['kms:REGION:ACCOUNT:key/NAME'],
  'AWS::Lambda::Function': ['lambda:REGION:ACCOUNT:function:NAME'],
  'AWS::Logs::LogGroup': ['logs:REGION:ACCOUNT:log-group:NAME:*'],
  'AWS::S3::Bucket': ['s3:::NAME'],
  'AWS::SNS::Topic': ['sns:REGION:ACCOUNT:NAME', true],
  'AWS::SQS::Queue': ['sqs:REGION:ACCOUNT:NAME'],
  'AWS::StepFunctions::StateMachine': ['states:REGION:ACCOUNT:stateMachine:NAME', true],
};

/** Names a resource as CloudFormation would, and resolves its properties. */
export function describe(cloud: Cloud, stack: Stack, id: string): Resource {
  const { Type: type, Properties = {}, Metadata, DeletionPolicy = 'Delete' } = stack.template.Resources[id];
  const props = resolve(cloud, stack, Properties);
  const unique = `${stack.name}-${id}${cloud.generation ? `-${cloud.generation}` : ''}`;
  const generated = type === 'AWS::S3::Bucket' ? unique.toLowerCase() : unique;
  const nameKey = `${type.split('::').at(-1)}Name`;
  const name = props[nameKey] ?? props.Name ?? generated;
  const [form, isRef] = ARNS[type] ?? ['cloudformation:REGION:ACCOUNT:NAME'];
  const parts: Json = { REGION: stack.region, ACCOUNT: cloud.account, PATH: props.Path ?? '/', NAME: name };
  const arn = `arn:aws:${form.replace(/REGION|ACCOUNT|PATH|NAME/g, (part) => parts[part])}`;
  const ref = type === 'AWS::SQS::Queue' ? `${cloud.url}/${cloud.account}/${name}` : isRef ? arn : name;
  const attributes = { Arn: arn, [nameKey]: name, bundle: Metadata?.['patchwatch:bundle'], DeletionPolicy };
  return { stack: stack.name, region: stack.region, id, type, props, ref, arn, attributes };
}

/** A template value with its intrinsics replaced. What it refers to must exist already. */
export function resolve(cloud: Cloud, stack: Stack, value: Json): Json {
  const inner = (entry: Json) => resolve(cloud, stack, entry);
  if (Array.isArray(value)) return value.map(inner).filter((entry) => entry !== undefined);
  if (typeof value !== 'object' || value === null) return value;
  const [key = '', argument] = Object.entries<Json>(value)[0] ?? [];
  if (key !== 'Ref' && !key.startsWith('Fn::')) {
    return Object.fromEntries(Object.entries(value).map(([name, entry]) => [name, inner(entry)]));
  }
  if (argument === 'AWS::NoValue') return undefined;
  const pseudo: Json = {
    'AWS::AccountId': cloud.account,
    'AWS::Partition': 'aws',
    'AWS::Region': stack.region,
    'AWS::StackName': stack.name,
    'AWS::URLSuffix': 'amazonaws.com',
  };
  const find = (id: string) => cloud.resources.find((resource) => resource.stack === stack.name && resource.id === id);
  const intrinsics: Record<string, (argument: Json) => Json> = {
    Ref: (id) => pseudo[id] ?? find(id)?.ref,
    'Fn::GetAtt': ([id, attribute]) => find(id)?.attributes[attribute],
    'Fn::Join': ([separator, parts]) => parts.join(separator),
    'Fn::Select': ([index, parts]) => parts[index],
    'Fn::Split': ([separator, text]) => text.split(separator),
  };
  const result = intrinsics[key]?.(inner(argument));
  if (result === undefined) throw new Error(`The sandbox cannot resolve ${JSON.stringify(value)} in ${stack.name}`);
  return result;
}

function references(value: Json): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return list(value.Ref ?? value['Fn::GetAtt']?.[0] ?? Object.values(value).flatMap(references));
}

export const isCustom = (type: string) => type.startsWith('Custom::') || type === 'AWS::CloudFormation::CustomResource';

/** Logical ids in an order of creation. Custom resources come as early as they may, which exposes a missing DependsOn. */
export function creationOrder({ template: { Resources } }: Stack) {
  const order = new Set<string>();
  const visit = (id: string) => {
    if (order.has(id) || !Resources[id]) return;
    [...references(Resources[id].Properties), ...list(Resources[id].DependsOn)].forEach(visit);
    order.add(id);
  };
  const ids = Object.keys(Resources);
  [...ids.filter((id) => isCustom(Resources[id].Type)), ...ids].forEach(visit);
  return [...order];
}
