/** What runs on an EKS cluster: its images and its add-ons. */
import { minorsBetween } from '../../model/versions';
import { AL2 } from '../../scan/ami/families';
import { AMI_TYPES } from '../../scan/ami/types';
import { IMAGE_NAME, runsNamed } from '../image-names';
import { aliasAmiType } from '../readers/manifests/karpenter';
import { minorOf } from '../versions';
import { wordsOf } from '../vocabulary';
import { standsAlone, wordsAround, type Shape, type Verdict } from './shape';
import type { Spot } from './spots';

const nearby = ({ key, siblings, scopes }: Spot): string[] => [key, ...siblings, ...scopes];

const ADDONS: readonly (readonly [string, RegExp])[] = [
  ['kube-proxy', /kube ?proxy/],
  ['coredns', /core ?dns/],
  ['vpc-cni', /\b(vpc ?)?cni\b/],
  ['aws-ebs-csi-driver', /\bebs/],
  ['aws-efs-csi-driver', /\befs/],
  ['aws-fsx-csi-driver', /\bfsx/],
  ['aws-mountpoint-s3-csi-driver', /mountpoint|\bs3 csi/],
  ['eks-pod-identity-agent', /pod ?identity/],
  ['eks-node-monitoring-agent', /node monitoring/],
  ['snapshot-controller', /snapshot/],
  ['amazon-cloudwatch-observability', /cloud ?watch/],
  ['aws-guardduty-agent', /guard ?duty/],
  ['metrics-server', /(?<!state )metrics server/],
  ['adot', /\badot\b/],
];

function addonOf({ key, siblings, scopes }: Spot): string | undefined {
  const names = siblings.filter((line) => /^\W*(addon_?)?name\b/i.test(line));
  const stated = names
    .map((line) => /^\W*addon_?name\W*?[:=]\s*["']?([a-z][\w-]+)["']?\s*,?\s*$/i.exec(line)?.[1])
    .find(Boolean);
  return (
    stated ??
    [key, ...names, ...scopes.slice(0, 3)]
      .map((text) => ADDONS.find(([, words]) => words.test(wordsOf(text)))?.[0])
      .find(Boolean)
  );
}

/** A release has the same name on every architecture, so x86 stands for all. */
function amiTypeOf(spot: Spot): string | undefined {
  const { text } = spot.literal;
  const stated = nearby(spot)
    .flatMap((line) => line.match(/\w+/g) ?? [])
    .find((word) => AMI_TYPES.includes(word));
  if (stated) return stated;
  if (!/-20\d{6}$/.test(text)) return aliasAmiType('bottlerocket');
  const named = new Set(spot.page.matches(/al2023|al2(?=_)/gi).map((name) => name.toLowerCase()));
  const [family] =
    minorsBetween(AL2.lastMinor ?? '', minorOf(text) ?? '') > 0 ? ['al2023'] : named.size === 1 ? named : [];
  return family && aliasAmiType(family);
}

const isOfImage = (spot: Spot): boolean => /\b(amis?|bottlerocket|release version|alias)\b/.test(wordsAround(spot));
const part = (shape: Shape, resource: string): Shape => ({
  ...shape,
  tied: true,
  describe: (spot, kind) => ({ resource, ...shape.describe?.(spot, kind) }),
});

function familyOf({ page }: Spot): string | undefined {
  const [family, other] = new Set(page.matches(/\bal2(023)?(?![a-z\d])/gi).map((name) => name.toLowerCase()));
  return other ? undefined : family;
}

const IN_PARTS = "this image's name is put together from parts";

/** Such a name ties its nodes to one Kubernetes version, unless it is the name under which an image is to be built. */
function judgeOwnImage({ key, after, page }: Spot): Verdict {
  if (/^ami (name|description|prefix)$/.test(wordsOf(key)) && page.matches(/amazon-ebs/g).length > 0) return undefined;
  return /^[${]/.test(after) ? { doubt: IN_PARTS } : { kind: 'ami-name' };
}

const IMAGES: readonly Shape[] = [
  {
    pattern: /\b(al2023|al2|bottlerocket)@v?\d[\w.-]*|\bal2@latest\b/g,
    kinds: ['eks-ami-release'],
    judge: () => ({ kind: 'eks-ami-release' }),
    describe: ({ literal }) => ({ alias: true, amiType: aliasAmiType(literal.text) }),
  },
  {
    pattern: /(?<![\w.-])1\.\d\d\.\d+-20\d{6}\b/g,
    kinds: ['eks-ami-release'],
    judge: (spot) =>
      standsAlone(spot) && !/\b(chart|app)\b/.test(wordsAround(spot)) ? { kind: 'eks-ami-release' } : undefined,
    describe: (spot) => ({ amiType: amiTypeOf(spot) }),
  },
  {
    pattern: /(?<![\w.@-])1\.\d\d?\.\d+(-(?!20\d{6})[0-9a-f]{8})?(?![\w.+-])/g,
    kinds: ['eks-ami-release'],
    judge(spot) {
      const isWhole = spot.literal.text.includes('-');
      if (!standsAlone(spot)) return undefined;
      if (isWhole) return isOfImage(spot) ? { kind: 'eks-ami-release' } : undefined;
      return /\b(bottlerocket( ami| os)?|ami release) version$/.test(wordsOf(spot.key))
        ? { doubt: 'this may be a Bottlerocket release' }
        : undefined;
    },
    describe: (spot) => ({ amiType: amiTypeOf(spot) }),
  },
  {
    // The release alone, which a chart or a template puts after `al2023@`.
    pattern: /(?<![\w.@-])v?20[1-3]\d[01]\d[0-3]\d(?![\w.-])/g,
    kinds: ['eks-ami-release'],
    judge(spot) {
      if (!standsAlone(spot) || !isOfImage(spot)) return undefined;
      return familyOf(spot) && spot.literal.text.startsWith('v')
        ? { kind: 'eks-ami-release' }
        : { doubt: 'nothing says of which operating system this AMI release is' };
    },
    describe(spot) {
      const prefix = `${familyOf(spot) ?? 'al2023'}@${spot.literal.text.startsWith('v') ? '' : 'v'}`;
      const literal = { ...spot.literal, text: prefix + spot.literal.text, skip: prefix.length };
      return { alias: true, amiType: aliasAmiType(prefix), literal };
    },
  },
  {
    pattern: new RegExp(String.raw`${IMAGE_NAME.source}[\w.*-]*`, 'g'),
    kinds: ['ami-name'],
    judge: (spot) => (runsNamed(spot.literal.text).ok ? { kind: 'ami-name' } : judgeOwnImage(spot)),
  },
  {
    pattern:
      /(?<![\w./*-])(?![\w./*-]{0,150}(amazon-eks-|bottlerocket.aws-k8s-|EKS_Optimized-|optimized-ami))(?=[\w./*-]{0,80}(eks|EKS|k8s))[\w./*-]{0,80}?(?<![\d.])1[._-][1-4]\d(?!\d)[\w./*-]*/g,
    kinds: ['ami-name'],
    judge: (spot) =>
      isOfImage(spot) && !/eksbuild|^\/|^[\d.]+$/.test(spot.literal.text) ? judgeOwnImage(spot) : undefined,
  },
  {
    // The date at the end of a name whose Kubernetes version is filled in.
    pattern: /(?<=-)v?20[1-3]\d[01]\d[0-3]\d(?![\w.-])/g,
    kinds: [],
    judge: ({ before }) => (/eks[^"' ]*\$?\{.*\}[\w./-]*$/.test(before) ? { doubt: IN_PARTS } : undefined),
  },
  {
    pattern: /\bami-[0-9a-f]{17}\b|\bami-[0-9a-f]{8}\b/g,
    kinds: ['ami-id'],
    judge(spot) {
      const words = wordsAround(spot);
      if (/\b(bastion|jump\w*|vpn|nat|runner)\b/.test(words) || /^ami-(0?12345|(.)\2{6})/.test(spot.literal.text))
        return undefined;
      const isOfNodes = /\b(nodes?|workers?)\b/.test(words) && spot.page.platform === 'eks-version';
      if (isOfNodes || /\b(eks|karpenter|ami selector|node ?groups?)\b/.test(words)) return { kind: 'ami-id' };
      const mayBe =
        spot.page.platform === 'eks-version' &&
        spot.scopes.length === 0 &&
        /^(ami|ami id|image id)$/.test(wordsOf(spot.key));
      return mayBe ? { doubt: "this may be the image of a cluster's nodes" } : undefined;
    },
  },
];

const ADDON: Shape = {
  pattern: /(?<![\w.])v?\d+\.\d+\.\d+(-[a-z]+)?-eksbuild\.\d+/g,
  kinds: ['eks-addon'],
  tied: true,
  judge: (spot) =>
    standsAlone(spot) ? { kind: 'eks-addon' } : { doubt: 'this is the image of an add-on, which EKS does not manage' },
  describe(spot) {
    const addon = addonOf(spot);
    return { addon, resource: `addon/${addon ?? '*'}` };
  },
};

export const PART_SHAPES: readonly Shape[] = [ADDON, ...IMAGES.map((shape) => part(shape, 'image/*'))];
