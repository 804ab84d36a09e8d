import { DescribeLaunchTemplateVersionsCommand, EC2Client } from '@aws-sdk/client-ec2';
import { readPages } from '../../aws/paging';
import type { RegionApi } from '../../aws/session';
import { groupBy } from '../../model/collections';
import { NO_VERSION, templateId, type LaunchTemplate, type TemplateVersion } from '../../model/fleet';
import { failure, ok, type Listing, type Read } from '../../model/read';

/** Up to this many templates are asked for one by one, since the account may have thousands of others. */
const FEW = 3;

export const LATEST = '$Latest';

type Listed = TemplateVersion & LaunchTemplate;

function listVersions(api: RegionApi, Versions: string[], LaunchTemplateId?: string): Promise<Listing<Listed>> {
  return readPages(api, 'ec2:DescribeLaunchTemplateVersions', async (NextToken, options) => {
    const MaxResults = LaunchTemplateId ? undefined : 200;
    const command = new DescribeLaunchTemplateVersionsCommand({ LaunchTemplateId, Versions, MaxResults, NextToken });
    const page = await api.client(EC2Client).send(command, options);
    const versions = page.LaunchTemplateVersions?.map(
      ({ LaunchTemplateId: id = '', VersionNumber, LaunchTemplateData: { KeyName, ImageId, InstanceType } = {} }) => {
        return { id, version: String(VersionNumber), sshKey: KeyName, image: ImageId, instanceType: InstanceType };
      },
    );
    return [versions, page.NextToken];
  });
}

/** Most pools use their template's latest or default version, and EC2 lists all of those together. */
export async function readTemplates(
  api: RegionApi,
  wanted: readonly TemplateVersion[],
): Promise<Map<string, Read<LaunchTemplate>>> {
  const used = groupBy(wanted, templateId);
  const common = used.size > FEW ? await listVersions(api, [LATEST, '$Default']) : undefined;
  const known = new Map<string, Read<LaunchTemplate>>();
  for (const listed of common?.items.toSorted((a, b) => Number(a.version) - Number(b.version)) ?? []) {
    for (const version of [listed.version, LATEST]) known.set(templateId({ ...listed, version }), ok(listed));
  }
  const denied = common?.failure?.kind === 'denied' ? common.failure : undefined;
  const reads = [...used].map(async ([key, [{ id, version }]]): Promise<[string, Read<LaunchTemplate>]> => {
    const settled = known.get(key) ?? denied;
    if (settled) return [key, settled];
    const listing = await listVersions(api, [version], id);
    const [found] = listing.items;
    const missing = listing.failure ?? {
      ...failure('absent', `launch template ${id} has no version ${version}`),
      code: NO_VERSION,
    };
    return [key, found ? ok(found) : missing];
  });
  return new Map(await Promise.all(reads));
}
