import { groupBy } from '../../model/collections';
import type { FullQuota, InstanceSize, Running } from '../../model/launch';
import { valueOf } from '../../model/read';
import { someOf } from '../../text/prose';
import type { Pool } from '../pools';
import { instanceTypesOf, surgeOf, type Verdict } from './surge';

/** Whole prefixes, since DL, HPC, Inf, Mac and Trn types are not in the family of their first letter. */
const FAMILIES: readonly { types: RegExp; name: string; onDemand: string; spot?: string }[] = [
  { types: /^([acdhimrtz]|im|is)\d/, name: 'Standard', onDemand: 'L-1216C47A', spot: 'L-34B43A08' },
  { types: /^(g|gr|vt)\d/, name: 'G and VT', onDemand: 'L-DB2E81BA', spot: 'L-3819A6DF' },
  { types: /^p[234]\D/, name: 'P', onDemand: 'L-417A185B', spot: 'L-7212CCBC' },
  { types: /^p5\D/, name: 'P', onDemand: 'L-417A185B', spot: 'L-C4BD4855' },
  { types: /^p\d/, name: 'P', onDemand: 'L-417A185B' },
  { types: /^inf\d/, name: 'Inf', onDemand: 'L-1945791B', spot: 'L-B5D1601B' },
  { types: /^trn\d/, name: 'Trn', onDemand: 'L-2C3B7624', spot: 'L-6B0D517C' },
  { types: /^x\d/, name: 'X', onDemand: 'L-7295265B', spot: 'L-E3A00192' },
];

type Quota = Pick<FullQuota, 'code' | 'name'>;

export function quotaOf({ type = '', spot }: Running): Quota | undefined {
  const family = FAMILIES.find(({ types }) => types.test(type));
  const code = spot ? family?.spot : family?.onDemand;
  return family && code ? { code, name: `${spot ? 'Spot' : 'On-Demand'} ${family.name}` } : undefined;
}

/** What a group may launch against a vCPU quota. A Capacity Block is paid for beforehand, and counts against none. */
export function launchesOf(group: Pool['group'], templates: Pool['region']['templates']): Required<Running>[] {
  const { capacityType = 'ON_DEMAND' } = group;
  if (capacityType !== 'ON_DEMAND' && capacityType !== 'SPOT') return [];
  return instanceTypesOf(group, templates).map((type) => ({ type, spot: capacityType === 'SPOT' }));
}

interface Usage {
  /** vCPUs by quota code. */
  readonly used: ReadonlyMap<string | undefined, number>;
  /** Every instance could be counted. */
  readonly whole: boolean;
}

/** Every group of a region asks for the same sums. */
const usages = new WeakMap<readonly Running[], Usage>();

function usageOf(running: readonly Running[], sizes: ReadonlyMap<string, InstanceSize>): Usage {
  const vcpusOf = ({ type = '' }: Running): number => sizes.get(type)?.vcpus ?? 0;
  const usage = usages.get(running) ?? {
    used: new Map(
      [...groupBy(running, (one) => quotaOf(one)?.code)].map(([code, same]) => [
        code,
        same.reduce((sum, one) => sum + vcpusOf(one), 0),
      ]),
    ),
    // A group with nodes is running something, so an empty list shows nothing.
    whole: running.length > 0 && running.every((one) => vcpusOf(one) > 0),
  };
  usages.set(running, usage);
  return usage;
}

/** A group with several types is blocked only when its smallest ones, over all their quotas, cannot make up the surge. */
export function judgeQuota(pool: Pool): Verdict {
  const { launch, templates } = pool.region;
  const launches = launchesOf(pool.group, templates);
  if (launches.length === 0) return {};
  const [sizes, running] = [valueOf(launch?.sizes), valueOf(launch?.running)];
  const unknown = launches.filter((one) => !quotaOf(one) || (sizes && !sizes.get(one.type)?.vcpus));
  if (unknown.length > 0) {
    const types = someOf(unknown.map(({ type }) => type));
    return { unknown: `The vCPU quota or the size of ${types} is not known, so a full quota is not seen.` };
  }
  if (!sizes || !running) return { unread: true };

  const { least, most } = surgeOf(pool);
  const usage = usageOf(running, sizes);
  const choices = launches.flatMap((one) => {
    const quota = quotaOf(one);
    return quota ? { ...quota, vcpus: sizes.get(one.type)?.vcpus ?? 0 } : [];
  });
  const quotas: FullQuota[] = [];
  let fitting = 0;
  for (const [code, same] of groupBy(choices, (choice) => choice.code)) {
    const limit = valueOf(launch?.quotas.get(code));
    if (limit === undefined) continue;
    const [used, vcpus] = [usage.used.get(code) ?? 0, Math.min(...same.map((choice) => choice.vcpus))];
    fitting += Math.max(0, Math.floor((limit - used) / vcpus));
    quotas.push({ code, name: same[0].name, limit, used, needed: least * vcpus, atMost: most * vcpus });
  }
  if (fitting >= least) {
    return usage.whole
      ? {}
      : {
          unread: true,
          unknown: "EC2 does not show what all the region's instances use, so a full vCPU quota is not seen.",
        };
  }
  const [first, ...others] = quotas;
  const allRead = choices.every(({ code }) => launch?.quotas.get(code)?.ok);
  return first && allRead ? { blocker: { kind: 'quota', quotas: [first, ...others] } } : { unread: true };
}
