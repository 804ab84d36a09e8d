/** Amazon Linux 2023: an advisory's packages against the changelog's rows of exactly the same name. */
import { memo, remembered, unique } from '../model/collections';
import type { Verdict } from '../model/flaw';
import { sentenceList } from '../text/prose';
import type { Advisory, ListedImage } from './data';
import { compareRpm, compareRpmParts, splitRpm } from './rpm';
import { weigh, type Inspector, type Standing } from './standing';

const KERNEL = /^kernel(\d+\.\d+)?$/;
const NVIDIA_DRIVER = /^(kmod-nvidia|nvidia-(driver|open|kmod))/;

/** Kernel lines and NVIDIA's driver branches get their fixes apart, so a version on one says nothing of another. */
function branchOf(name: string, version: string): string | undefined {
  if (KERNEL.test(name)) return /^\d+\.\d+/.exec(version)?.[0];
  return NVIDIA_DRIVER.test(name) ? /^\d+/.exec(version)?.[0] : undefined;
}

function stateOf(name: string, version: string, fix: string): Pick<Standing, 'state' | 'reason'> {
  const [own, fixed] = [splitRpm(version), splitRpm(fix)];
  // EKS numbers its own builds apart from Amazon Linux's, and some cells give no build at all.
  const isComparable = own.release !== undefined && !own.release.includes('eks');
  const order = isComparable ? compareRpm(version, fix) : compareRpmParts(own.version, fixed.version);
  if (order === 0 && !isComparable) {
    return { state: 'undecided', reason: `its build of ${name} ${own.version} cannot be compared with the fixed one` };
  }
  return { state: order < 0 ? 'unmet' : 'met' };
}

function standingsOf(advisory: Advisory, packages: ReadonlyMap<string, string>): Standing[] {
  const standings: Standing[] = [];
  for (const { version: fixedVersion, packages: names } of advisory.fixes) {
    for (const name of names) {
      const version = packages.get(name);
      if (version === undefined || branchOf(name, version) !== branchOf(name, fixedVersion)) continue;
      standings.push({ advisory, package: name, version, fixedVersion, ...stateOf(name, version, fixedVersion) });
    }
  }
  return standings;
}

/** The build updates every package from the base's repository. That is only likely, so it decides nothing. */
function inference(unlisted: readonly Advisory[], baseDay: string | undefined): string | undefined {
  const [last] = unlisted.toSorted((a, b) => (b.issued ?? '9').localeCompare(a.issued ?? '9'));
  if (!last?.issued || baseDay === undefined) return undefined;
  return last.issued <= baseDay
    ? `If ${last.subject} is installed, it probably has the fix: ${last.id} came out on ${last.issued}, and the image's base is of ${baseDay}.`
    : `If ${last.subject} is installed, it may lack the fix: ${last.id} came out on ${last.issued}, after the image's base of ${baseDay}.`;
}

const subjectsOf = (advisories: readonly Advisory[]): string =>
  sentenceList(unique(advisories.map(({ subject }) => subject)).sort());

function conclude(image: ListedImage, advisories: readonly Advisory[], standings: readonly Standing[]): Verdict {
  const verdict = weigh(standings);
  const rows = Object.keys(image.packages);
  const rest = advisories.filter((advisory) => !standings.some((standing) => standing.advisory === advisory));
  if (verdict && rest.length === 0) return verdict;
  const namesOf = ({ fixes }: Advisory): string[] => fixes.flatMap(({ packages }) => packages);
  const onBranch = rest.flatMap(namesOf).find((name) => NVIDIA_DRIVER.test(name) && rows.includes(name));
  const kernels = rest.filter(({ subject }) => KERNEL.test(subject));
  const unlisted = rest.filter((one) => !kernels.includes(one) && !namesOf(one).some((name) => rows.includes(name)));
  const guess = inference(unlisted, image.baseDay);

  const isOffBranch = onBranch !== undefined && !standings.some((standing) => standing.package === onBranch);
  if (isOffBranch && verdict?.status !== 'exposed') {
    const reason = 'its advisories are for other branches of the NVIDIA driver';
    return { status: 'unknown', reason, package: onBranch, version: image.packages[onBranch] };
  }
  if (verdict && unlisted.length === 0) return verdict;
  if (verdict) {
    return {
      ...verdict,
      notes: [`It also affects ${subjectsOf(unlisted)}, which the changelog does not list.`],
      guess,
    };
  }
  const [first] = unlisted;
  if (first) {
    const reason = `the changelog gives no version of ${subjectsOf(unlisted)} for this image`;
    return { status: 'unknown', reason, package: first.subject, advisory: first.id, guess };
  }
  const kernel = rows.find((name) => KERNEL.test(name));
  const own = kernel ? `this image has ${kernel}` : 'the changelog gives no kernel version for this image';
  return { status: 'unknown', reason: `its advisories are for ${subjectsOf(kernels)}, and ${own}` };
}

const byPackage = memo<readonly Advisory[], Map<string, Advisory[]>>(() => new Map());

/** Only a handful of a repository's thousands of packages are ever asked for. */
function naming(advisories: readonly Advisory[], name: string): Advisory[] {
  return remembered(byPackage(advisories), name, () =>
    advisories.filter(({ fixes }) => fixes.some(({ packages }) => packages.includes(name))),
  );
}

export function inspectAmazonLinux(image: ListedImage): Inspector {
  const packages = new Map(Object.entries(image.packages));
  return {
    relevant: (advisories) => unique([...packages.keys()].flatMap((name) => naming(advisories, name))),
    standingsOf: (advisory) => standingsOf(advisory, packages),
    conclude: (advisories, standings) => conclude(image, advisories, standings),
  };
}
