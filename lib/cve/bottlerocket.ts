/** Bottlerocket: the kit that first has a fix, against the kit that a release was built from. */
import { unique } from '../model/collections';
import { sentenceList } from '../text/prose';
import { compareLabels, type Advisory, type VariantImage } from './data';
import { weigh, type Inspector, type Standing } from './standing';

/** Every image has these as dependencies, so no variant names them. */
const ALWAYS = ['glibc', 'runc'];

/** Packages that come in several lines, of which a variant has one. The group that matches is the line. */
const LINES = [
  /^kernel-(\d+\.\d+)/,
  /^(?:kubernetes|kubelet)-(\d+\.\d+)/,
  /^containerd-(\d+\.\d+)/,
  /^kmod-(\d+\.\d+-nvidia(?:-r\d+)?)/,
];

type Presence = 'yes' | 'maybe' | 'no';

function presenceOf(name: string, included: readonly string[]): Presence {
  if (name.includes('nvidia') && !included.some((other) => other.includes('nvidia'))) return 'no';
  const pattern = LINES.find((one) => one.test(name));
  if (pattern) {
    const line = pattern.exec(name)?.[1] ?? '';
    const own = included.flatMap((other) => pattern.exec(other)?.[1] ?? []);
    if (own.includes(line)) return 'yes';
    // A driver's name once lacked its branch.
    const mayBeOwn = (other: string): boolean => other.startsWith(`${line}-`) || line.startsWith(`${other}-`);
    return own.length === 0 || own.some(mayBeOwn) ? 'maybe' : 'no';
  }
  const isOnlyLine = name === 'containerd' && !included.some((other) => other.startsWith('containerd-'));
  const isNamed = included.includes(name) || included.includes(`${name}-k8s`);
  return isOnlyLine || isNamed || ALWAYS.includes(name) ? 'yes' : 'maybe';
}

function standingsOf(advisory: Advisory, { kits, included }: VariantImage): Standing[] {
  const names = advisory.fixes.flatMap(({ packages }) => packages);
  const sure = names.find((name) => presenceOf(name, included) === 'yes');
  const name = sure ?? names.find((one) => presenceOf(one, included) === 'maybe');
  if (name === undefined) return [];
  const about = { advisory, package: name };
  const { kit } = advisory;
  if (!kit) return [{ ...about, state: 'undecided', reason: 'its advisory does not say which kit has the fix' }];
  const own = kits[kit.name];
  if (own === undefined) return [{ ...about, state: 'undecided', reason: `the release names no ${kit.name}` }];

  const label = kit.name.replace('bottlerocket-', '').replace('-kit', ' kit');
  const compared = { ...about, version: `${label} ${own}`, fixedVersion: `${label} ${kit.version}` };
  if (compareLabels(own, kit.version) >= 0) return [{ ...compared, state: 'met' }];
  if (sure) return [{ ...compared, state: 'unmet' }];
  return [{ ...compared, state: 'undecided', reason: `its kit lacks the fix, but the image may not include ${name}` }];
}

export function inspectBottlerocket(image: VariantImage): Inspector {
  return {
    relevant: (advisories) => advisories,
    standingsOf: (advisory) => standingsOf(advisory, image),
    conclude(advisories, standings) {
      const subjects = sentenceList(unique(advisories.map(({ subject }) => subject)).sort());
      return (
        weigh(standings) ?? { status: 'unknown', reason: `its advisories are for ${subjects}, which this image lacks` }
      );
    },
  };
}
