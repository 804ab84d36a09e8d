import type { Call, Request, Service } from '../server';
import { AwsError, jsonCall, jsonInput, queryCall, queryInput } from '../wire';
import { ec2 } from './ec2';
import { eks } from './eks';
import type { Account, Region } from './model';

type RegionalService = (request: Request, region: Region, account: Account) => Call;

const ssm: RegionalService = (request, region, account) => {
  const { operation, input } = jsonInput(request);
  const arn = (name: string) => {
    const owner = name.startsWith('/aws/service/') ? '' : account.id;
    return `arn:aws:ssm:${region.name}:${owner}:parameter/${name.replace(/^\//, '')}`;
  };
  const stored = (name: string) =>
    region.parameters.get(name) ??
    (name.startsWith('/aws/service/') ? account.publicRegion(region.name).parameters.get(name) : undefined);
  const parameter = (Name: string) => {
    const { type, value } = stored(Name)!;
    const sealed = type === 'SecureString' && !input.WithDecryption;
    return { Name, Type: type, Value: sealed ? 'AQICAHhDaXBoZXJ0ZXh0' : value, Version: 1, ARN: arn(Name) };
  };

  if (operation === 'GetParameter') {
    return jsonCall('ssm:GetParameter', [arn(input.Name)], () => {
      if (!stored(input.Name)) throw new AwsError(400, 'ParameterNotFound', '');
      return { Parameter: parameter(input.Name) };
    });
  }
  if (operation !== 'GetParameters') throw new Error(`The sandbox has no ssm:${operation}`);
  const names: string[] = input.Names.toSorted();
  return jsonCall('ssm:GetParameters', names.map(arn), () => {
    if (names.length < 1 || names.length > 10) throw new AwsError(400, 'ValidationException', 'Give 1 to 10 names');
    return {
      Parameters: names.filter(stored).map(parameter),
      InvalidParameters: names.filter((name) => !stored(name)),
    };
  });
};

const sts: RegionalService = (request, _region, account) => {
  const { operation } = queryInput(request);
  if (operation !== 'GetCallerIdentity') throw new Error(`The sandbox has no sts:${operation}`);
  return queryCall('sts:GetCallerIdentity', ['*'], () => ({
    Account: account.id,
    Arn: `arn:aws:iam::${account.id}:user/${request.caller}`,
    UserId: request.caller,
  }));
};

const serviceQuotas: RegionalService = (request, region, account) => {
  const { operation, input } = jsonInput(request);
  if (operation !== 'GetServiceQuota') throw new Error(`The sandbox has no servicequotas:${operation}`);
  const { ServiceCode, QuotaCode } = input;
  const QuotaArn = `arn:aws:servicequotas:${region.name}:${account.id}:${ServiceCode}/${QuotaCode}`;
  return jsonCall('servicequotas:GetServiceQuota', [QuotaArn], () => ({
    Quota: { ServiceCode, QuotaCode, QuotaArn, Value: region.quotas.get(QuotaCode) ?? 100_000 },
  }));
};

const REJECTIONS: Record<string, [number, string]> = {
  eks: [403, 'UnrecognizedClientException'],
  ssm: [400, 'UnrecognizedClientException'],
  ec2: [401, 'AuthFailure'],
  servicequotas: [400, 'UnrecognizedClientException'],
  sts: [403, 'InvalidClientTokenId'],
};

/** EKS, SSM, EC2, Service Quotas and STS, answering from the account as it stands at each call. */
export function accountServices(accounts: Account | ((request: Request) => Account)): Record<string, Service> {
  const regional =
    (service: RegionalService): Service =>
    (request) => {
      const account = typeof accounts === 'function' ? accounts(request) : accounts;
      const region = account.region(request.region);
      const call = service(request, region, account);
      const reject = () =>
        call.fail(...REJECTIONS[request.service], 'The security token included in the request is invalid');
      return region.enabled ? call : { ...call, run: reject };
    };
  return {
    eks: regional(eks),
    ssm: regional(ssm),
    ec2: regional(ec2),
    servicequotas: regional(serviceQuotas),
    sts: regional(sts),
  };
}
