import {
  DescribeInstancesCommand,
  DescribeInstanceTypesCommand,
  DescribeSubnetsCommand,
  EC2Client,
  type Instance,
} from '@aws-sdk/client-ec2';
import { GetServiceQuotaCommand, ServiceQuotasClient } from '@aws-sdk/client-service-quotas';
import { batches, readPages } from '../../aws/paging';
import type { RegionApi, SendOptions } from '../../aws/session';
import { unique } from '../../model/collections';
import { templateId, type RegionFleet } from '../../model/fleet';
import type { InstanceSize, LaunchRoom, Running, Subnet } from '../../model/launch';
import { failure, ok, valueOf, type Read } from '../../model/read';
import { SECOND } from '../../model/time';
import { launchesOf, quotaOf } from '../launch/quotas';
import { instanceTypesOf, isChanging, surges } from '../launch/surge';
import type { Pool } from '../pools';
import { INSTANCES_A_PAGE } from './instances';
import { readTemplates } from './templates';

const VALUES_A_FILTER = 100;
/** For all attempts. A firewall that allows the other services may well drop this one, and no verdict waits on it. */
const QUOTA_WITHIN = 4 * SECOND;

type Page<T> = Promise<[[string, T][] | undefined, string?]>;

/** By filter, since one id that EC2 does not know would fail a call that named it. */
async function readByFilter<T>(
  api: RegionApi,
  action: string,
  keys: readonly string[],
  page: (values: string[], token: string | undefined, options: SendOptions) => Page<T>,
): Promise<Read<Map<string, T>> | undefined> {
  if (keys.length === 0) return undefined;
  const listings = await Promise.all(
    batches(unique(keys), VALUES_A_FILTER).map((values) =>
      readPages(api, action, (token, options) => page(values, token, options)),
    ),
  );
  return listings.find((one) => one.failure)?.failure ?? ok(new Map(listings.flatMap(({ items }) => items)));
}

function readSubnets(api: RegionApi, ids: readonly string[]): Promise<LaunchRoom['subnets']> {
  return readByFilter<Subnet>(api, 'ec2:DescribeSubnets', ids, async (Values, NextToken, options) => {
    const command = new DescribeSubnetsCommand({ Filters: [{ Name: 'subnet-id', Values }], NextToken });
    const page = await api.client(EC2Client).send(command, options);
    return [
      page.Subnets?.map(({ SubnetId = '', AvailabilityZone: zone = '', AvailableIpAddressCount, Ipv6Native }) => [
        SubnetId,
        { zone, free: Ipv6Native ? undefined : AvailableIpAddressCount },
      ]),
      page.NextToken,
    ];
  });
}

function askSizes(api: RegionApi, types: readonly string[]): Promise<LaunchRoom['sizes']> {
  return readByFilter<InstanceSize>(api, 'ec2:DescribeInstanceTypes', types, async (Values, NextToken, options) => {
    const command = new DescribeInstanceTypesCommand({ Filters: [{ Name: 'instance-type', Values }], NextToken });
    const page = await api.client(EC2Client).send(command, options);
    return [
      page.InstanceTypes?.map(({ InstanceType = '', VCpuInfo, NetworkInfo }) => [
        InstanceType,
        { vcpus: VCpuInfo?.DefaultVCpus, addressesPerInterface: NetworkInfo?.Ipv4AddressesPerInterface },
      ]),
      page.NextToken,
    ];
  });
}

async function readSizes(api: RegionApi, types: readonly string[]): Promise<LaunchRoom['sizes']> {
  if (types.length === 0) return undefined;
  const unknown = failure('absent', 'EC2 does not know the instance type');
  const sizes = await api.shared<InstanceSize>('instance types', {
    keys: types,
    async read(some) {
      const read = await askSizes(api, some);
      const sizeOf = (type: string): Read<InstanceSize> => {
        const size = valueOf(read)?.get(type);
        return read?.ok === false ? read : size ? ok(size) : unknown;
      };
      return new Map(some.map((type) => [type, sizeOf(type)]));
    },
  });
  const failed = [...sizes.values()].filter((size) => !size.ok).find((size) => size !== unknown);
  return failed ?? ok(new Map([...sizes].flatMap(([type, size]) => (size.ok ? [[type, size.value] as const] : []))));
}

/** The applied value. AWS's default is far below what most accounts have, so it never stands in. */
async function readQuota(api: RegionApi, QuotaCode: string): Promise<Read<number>> {
  const action = 'servicequotas:GetServiceQuota';
  let deadline: AbortSignal | undefined;
  const read = await api.call(action, async (options) => {
    deadline ??= AbortSignal.timeout(QUOTA_WITHIN);
    const abortSignal = AbortSignal.any([options.abortSignal, deadline]);
    const command = new GetServiceQuotaCommand({ ServiceCode: 'ec2', QuotaCode });
    return (await api.client(ServiceQuotasClient).send(command, { ...options, abortSignal })).Quota?.Value;
  });
  if (!read.ok) return read.code === 'AbortError' ? failure('transient', `${action} timed out`) : read;
  return read.value === undefined ? failure('absent', `${action} gave no applied value`) : ok(read.value);
}

const COUNTED_STATES = ['pending', 'running'];

/** Dedicated Hosts and Capacity Blocks have limits of their own. */
function counts({ State, Placement, InstanceLifecycle = 'spot' }: Instance): boolean {
  return (
    COUNTED_STATES.includes(State?.Name ?? 'running') && Placement?.Tenancy !== 'host' && InstanceLifecycle === 'spot'
  );
}

/** A quota counts every instance of the region, and the scan's own listing has only those with a cluster's tag. */
async function readRunning(api: RegionApi): Promise<Read<readonly Running[]>> {
  const input = {
    Filters: [{ Name: 'instance-state-name', Values: COUNTED_STATES }],
    IncludeManagedResources: true,
    MaxResults: INSTANCES_A_PAGE,
  };
  const listing = await readPages(api, 'ec2:DescribeInstances', async (NextToken, options) => {
    const page = await api.client(EC2Client).send(new DescribeInstancesCommand({ ...input, NextToken }), options);
    const running = page.Reservations?.flatMap(({ Instances = [] }) => Instances.filter(counts)).map(
      ({ InstanceType: type, InstanceLifecycle }): Running => ({ type, spot: InstanceLifecycle === 'spot' }),
    );
    return [structuredClone(running), page.NextToken];
  });
  return listing.failure ?? ok(listing.items);
}

/** Reads what the updates of these groups would need, with a few calls for the whole region. */
export async function readLaunch(
  api: RegionApi,
  region: RegionFleet,
  due: readonly Pool[],
): Promise<Pick<RegionFleet, 'templates' | 'launch'>> {
  const groups = due.map(({ group }) => group);
  const surging = groups.filter((group) => surges(group) && !isChanging(group));
  const wanted = groups.flatMap(({ launchTemplate }) => launchTemplate ?? []);
  const [further, subnets] = await Promise.all([
    readTemplates(
      api,
      wanted.filter((template) => !region.templates?.has(templateId(template))),
    ),
    readSubnets(
      api,
      surging.flatMap((group) => group.subnets ?? []),
    ),
  ]);
  const templates = new Map([...(region.templates ?? []), ...further]);

  const codes = unique(
    surging.flatMap((group) => launchesOf(group, templates)).flatMap((one) => quotaOf(one)?.code ?? []),
  );
  const quotas = new Map(await Promise.all(codes.map(async (code) => [code, await readQuota(api, code)] as const)));
  const running = [...quotas.values()].some((quota) => quota.ok) ? await readRunning(api) : undefined;
  const sizes = await readSizes(api, [
    ...surging.flatMap((group) => instanceTypesOf(group, templates)),
    ...(valueOf(running) ?? []).flatMap(({ type }) => type ?? []),
  ]);
  return { templates, launch: { subnets, sizes, quotas, running } };
}
