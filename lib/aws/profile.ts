import { STSClient } from '@aws-sdk/client-sts';
import { parseKnownFiles } from '@smithy/core/config';
import { chooseFrom } from '../config/suggest';
import { UserError } from '../model/errors';
import { useProxy } from './proxy';

/**
 * Makes the SDK choose as the AWS CLI does: AWS_DEFAULT_REGION counts, `--profile` wins over keys in the environment,
 * a profile that does not exist is an error, and the proxy variables are honoured. Call it before any other AWS code,
 * with or without a profile.
 */
export async function useProfile(profile: string | undefined): Promise<void> {
  await useProxy();
  const region = [process.env.AWS_REGION, process.env.AWS_DEFAULT_REGION].find(Boolean);
  if (region) process.env.AWS_REGION = region;
  else delete process.env.AWS_REGION;

  if (profile === undefined) return;
  const known = Object.keys(await parseKnownFiles({})).filter((name) => !/^(sso-session|services)\./.test(name));
  if (!known.includes(profile)) {
    const fix = known.length > 0 ? chooseFrom(profile, known) : 'Create it with `aws configure`.';
    throw new UserError(`There is no AWS profile "${profile}". ${fix}`);
  }
  process.env.AWS_PROFILE = profile;
  delete process.env.AWS_ACCESS_KEY_ID;
  delete process.env.AWS_SECRET_ACCESS_KEY;
  delete process.env.AWS_SESSION_TOKEN;
}

export async function currentRegion(): Promise<string> {
  try {
    return await new STSClient().config.region();
  } catch (cause) {
    throw new UserError('No AWS region is set. Pass --region, set AWS_REGION, or give your AWS profile a region.', {
      cause,
    });
  }
}
