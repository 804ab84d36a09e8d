import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Service } from '../server';
import { jsonCall } from '../wire';
import type { DynamoDb } from './dynamodb';
import type { Lambda } from './lambda';
import type { S3 } from './s3';
import type { Cloud, Json, Resource } from './state';
import type { Assembly } from './synth';
import { creationOrder, describe, isCustom, resolve } from './template';

export const RESPONSE_PATH = '/cloudformation-response';

/** Creates, updates and deletes what the templates describe. A failure throws, and nothing is rolled back. */
export class Stacks {
  /** The main stack's outputs. */
  outputs: Record<string, string> = {};
  /** As DescribeStacks gives them. A test may add others. */
  described: Json[] = [];
  private folder = mkdtempSync(join(tmpdir(), 'patchwatch-sandbox-'));
  private responses = new Map<string, Json>();

  constructor(
    private cloud: Cloud,
    private lambda: Lambda,
    private dynamodb: DynamoDb,
    private s3: S3,
  ) {}

  /** `created` is told of each new resource as soon as it exists. */
  async apply({ stacks, assets }: Assembly, created?: (resource: Resource) => unknown) {
    const { cloud } = this;
    const kept = new Set<Resource>();
    const replaced: Resource[] = [];
    for (const stack of stacks) {
      for (const id of creationOrder(stack)) {
        const old = cloud.resources.find((resource) => resource.stack === stack.name && resource.id === id);
        let resource = describe(cloud, stack, id);
        if (old && JSON.stringify(old.props) === JSON.stringify(resource.props)) resource = old;
        else await this.provision(resource, assets, old);
        if (old && isCustom(old.type) && old.ref !== resource.ref) replaced.push(old);
        cloud.resources = [...cloud.resources.filter((other) => other !== old), resource];
        kept.add(resource);
        if (!old) await created?.(resource);
      }
    }
    for (const resource of [...replaced, ...cloud.resources.filter((other) => !kept.has(other)).reverse()]) {
      if (isCustom(resource.type)) await this.ask('Delete', resource, resource);
      if (resource.attributes.DeletionPolicy === 'Delete') this.s3.buckets.delete(resource.ref);
      cloud.resources = cloud.resources.filter((other) => other !== resource);
    }
    const outputs = Object.entries<Json>(stacks[0]?.template.Outputs ?? {});
    this.outputs = Object.fromEntries(outputs.map(([name, { Value }]) => [name, resolve(cloud, stacks[0], Value)]));
    this.described = stacks.map((stack) => ({
      StackName: stack.name,
      StackId: `arn:aws:cloudformation:${stack.region}:${cloud.account}:stack/${stack.name}/1`,
      StackStatus: 'CREATE_COMPLETE',
      CreationTime: this.described.find(({ StackName }) => StackName === stack.name)?.CreationTime ?? cloud.isoNow,
      Outputs: Object.entries<Json>(stack.template.Outputs ?? {}).map(([OutputKey, { Description, Value }]) => ({
        OutputKey,
        Description,
        OutputValue: resolve(cloud, stack, Value),
      })),
    }));
    if (stacks.length === 0) cloud.generation++;
  }

  private async provision(resource: Resource, assets: Assembly['assets'], old?: Resource) {
    if (resource.type === 'AWS::DynamoDB::Table') await this.dynamodb.create(resource);
    if (resource.type === 'AWS::S3::Bucket') this.s3.create(resource.ref);
    if (resource.type === 'AWS::Lambda::Function') {
      const hash = resource.props.Code.S3Key.replace(/\.zip$/, '');
      const directory = (resource.attributes.directory = join(this.folder, hash));
      mkdirSync(directory, { recursive: true });
      for (const [name, content] of Object.entries(assets[hash])) writeFileSync(join(directory, name), content);
    }
    if (isCustom(resource.type)) {
      const { PhysicalResourceId, Data } = await this.ask(old ? 'Update' : 'Create', resource, old);
      Object.assign(resource, { ref: PhysicalResourceId, attributes: Data ?? {} });
    }
  }

  private async ask(RequestType: string, resource: Resource, old?: Resource) {
    const { cloud } = this;
    const RequestId = cloud.nextId();
    await this.lambda.invoke(cloud.find('Lambda::Function', resource.props.ServiceToken)!, {
      RequestType,
      RequestId,
      ServiceToken: resource.props.ServiceToken,
      ResponseURL: `${cloud.url}${RESPONSE_PATH}?X-Amz-Signature=sandbox`,
      StackId: `arn:aws:cloudformation:${resource.region}:${cloud.account}:stack/${resource.stack}/1`,
      ResourceType: resource.type,
      LogicalResourceId: resource.id,
      PhysicalResourceId: old?.ref,
      ResourceProperties: resource.props,
      OldResourceProperties: RequestType === 'Update' ? old?.props : undefined,
    });
    const response = this.responses.get(RequestId) ?? { Reason: 'its function never answered' };
    if (response.Status !== 'SUCCESS' || !response.PhysicalResourceId) {
      throw new Error(`${RequestType} of ${resource.id} failed: ${response.Reason}`);
    }
    return response;
  }

  /** The presigned URL to which a custom resource's function sends its answer. */
  responseService: Service = (request) =>
    jsonCall('cloudformation:Respond', [], () => {
      const response = JSON.parse(request.body.toString());
      if (request.method === 'PUT' && request.body.length <= 4096) this.responses.set(response.RequestId, response);
    });

  close() {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
