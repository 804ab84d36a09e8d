import { minorsBetween } from '../model/versions';
import { BOTTLEROCKET } from '../scan/ami/families';
import { isImageId, lineOf } from '../scan/ami/types';
import { followedMinor } from './facts';
import type { Use } from './found';
import { isDistribution, minorOf, PLATFORMS, type Platform } from './versions';

export interface Invalid {
  readonly summary: string;
  readonly fix: string;
}

function invalidVersion(
  { kind, literal: { text, bare }, follows }: Use,
  { name, format, example }: Platform,
): Invalid | undefined {
  if (bare && /\.\d+0$/.test(text)) {
    return {
      summary: `${text} is not quoted, so it is read as the number ${Number(text)}`,
      fix: `Quote it: "${text}".`,
    };
  }
  const minor = minorOf(text);
  if (!format.test(text)) {
    return kind === 'eks-version' && minor && format.test(minor)
      ? { summary: `"${text}" is not an EKS version: EKS takes major.minor`, fix: `Write "${minor}".` }
      : { summary: `"${text}" is not a version of ${name}`, fix: `Write one such as ${example}.` };
  }
  const controlPlane =
    isDistribution(kind) || !follows || !format.test(follows.text) ? undefined : minorOf(follows.text);
  if (!minor || !controlPlane || minorsBetween(controlPlane, minor) <= 0) return undefined;
  return {
    summary: `nodes on ${minor} would be newer than their control plane, which is on ${controlPlane}`,
    fix: 'Upgrade the control plane first.',
  };
}

function invalidAlias({ literal: { text } }: Use): Invalid | undefined {
  if (/^(al2(023)?@(v\d{8}|latest)|bottlerocket@v?\d+\.\d+\.\d+)$/.test(text)) return undefined;
  const fix = 'Write one such as al2023@v20260714 or bottlerocket@v1.62.0. Windows takes only @latest.';
  return { summary: `"${text}" is not a Karpenter alias`, fix };
}

function invalidRelease(use: Use): Invalid | undefined {
  const { text } = use.literal;
  const family = lineOf({ amiType: use.amiType, kubernetesVersion: '' })?.family;
  const release = family?.parse(text);
  const fix = "Copy the release that SSM recommends for the group's AMI type and Kubernetes version.";
  if (family && (!release || (!release.version && /-\d{8}$/.test(text)))) {
    return { summary: `"${text}" is not a release of ${family.name}`, fix };
  }
  if (family === BOTTLEROCKET && !text.includes('-')) {
    return { summary: `"${text}" lacks the commit that EKS wants after a Bottlerocket version`, fix };
  }
  const [own, wanted] = [minorOf(text), followedMinor(use)];
  if (!release?.date || !wanted || own === wanted) return undefined;
  return {
    summary: `${text} is a release for Kubernetes ${own ?? ''}, but ${use.address} is on ${wanted}`,
    fix: `Pin a release that starts with ${wanted}.`,
  };
}

/** Why the platform would refuse a pin, as far as the files alone can tell. */
export function whyInvalid(use: Use): Invalid | undefined {
  const {
    kind,
    literal: { text },
  } = use;
  const platform = PLATFORMS[kind];
  if (use.anySpelling && minorOf(text)) return undefined;
  if (platform) return invalidVersion(use, platform);
  if (kind === 'eks-ami-release') return use.alias ? invalidAlias(use) : invalidRelease(use);
  if (kind === 'ami-name') return undefined;
  if (kind === 'ami-id') {
    const invalid = { summary: `"${text}" is not an image id`, fix: 'Write an id that starts with ami-.' };
    return isImageId(text) ? undefined : invalid;
  }
  return /^v?\d+\.\d+/.test(text)
    ? undefined
    : { summary: `"${text}" is not an add-on version`, fix: 'Write one such as v1.21.1-eksbuild.3.' };
}
