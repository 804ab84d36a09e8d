import { DescribeLaunchTemplateVersionsCommand, EC2Client } from '@aws-sdk/client-ec2';
import { readPages } from '../../aws/paging';
import type { RegionApi } from '../../aws/session';
import { groupBy } from '../../model/collections';
import { templateId, type Nodegroup } from '../../model/fleet';
import { failure, ok, type Listing, type Read } from '../../model/read';

/** Up to this many templates are asked for one by one, since the account may have thousands of others. */
const FEW = 5;

type Key = Read<string | undefined>;

function listKeys(api: RegionApi, Versions: string[], LaunchTemplateId?: string): Promise<Listing<[string, Key]>> {
  return readPages(api, 'ec2:DescribeLaunchTemplateVersions', async (NextToken, options) => {
    const MaxResults = LaunchTemplateId ? undefined : 200;
    const command = new DescribeLaunchTemplateVersionsCommand({ LaunchTemplateId, Versions, MaxResults, NextToken });
    const page = await api.client(EC2Client).send(command, options);
    const keys = page.LaunchTemplateVersions?.map(
      ({ LaunchTemplateId: id = '', VersionNumber, LaunchTemplateData }): [string, Key] => [
        templateId({ id, version: String(VersionNumber) }),
        ok(LaunchTemplateData?.KeyName),
      ],
    );
    return [keys, page.NextToken];
  });
}

/** Most groups use their template's latest or default version, and EC2 lists all of those together. */
export async function readTemplateKeys(api: RegionApi, groups: readonly Nodegroup[]): Promise<Map<string, Key>> {
  const used = groupBy(
    groups.flatMap(({ launchTemplate }) => launchTemplate ?? []),
    templateId,
  );
  const common = used.size > FEW ? await listKeys(api, ['$Latest', '$Default']) : undefined;
  const known = new Map(common?.items);
  const denied = common?.failure?.kind === 'denied' ? common.failure : undefined;
  const reads = [...used].map(async ([key, [{ id, version }]]): Promise<[string, Key]> => {
    const settled = known.get(key) ?? denied;
    if (settled) return [key, settled];
    const listing = await listKeys(api, [version], id);
    return [
      key,
      listing.items[0]?.[1] ?? listing.failure ?? failure('absent', `launch template ${id} has no version ${version}`),
    ];
  });
  return new Map(await Promise.all(reads));
}
