/** The saved plan: what `plan` writes and `apply` reads. People may delete steps from it, so it has no checksum. */
import * as z from 'zod/mini';
import { nameOf } from '../config/problems';
import { groupBy, isRecord } from '../model/collections';
import { UserError } from '../model/errors';
import { locationId } from '../model/finding';
import { compareReleases } from '../scan/ami/families';
import { exactRelease, lineOf } from '../scan/ami/types';
import { renderJson } from '../text/json';

export const PLAN_VERSION = 1;

const text = z.string();
const maybeText = z.optional(text);
const moment = z.iso.datetime();
const count = z.optional(z.int().check(z.nonnegative()));
const named = (pattern: RegExp): z.ZodMiniString<string> => z.string().check(z.regex(pattern));
const eksName = named(/^[0-9A-Za-z][\w-]*$/);

/** Strict, since someone who adds `"skip": true` to a step must not see it applied. */
const STEP = z.strictObject({
  account: named(/^\d{12}$/),
  region: named(/^[a-z]+(-[a-z]+)+-\d+$/),
  cluster: eksName,
  resource: text,
  nodegroup: eksName,
  /** Both as `releaseVersion` spells them. */
  from: text,
  to: text,
  kubernetesVersion: named(/^\d+\.\d+$/),
  amiType: text,
  /** The group's own, by which to notice one that was rebuilt under the same name. EKS need not give it. */
  createdAt: z.optional(moment),
  launchTemplate: z.optional(z.strictObject({ id: text, version: text })),
  nodes: count,
  /** A rough duration. */
  minutes: count,
  /** A count is absent where it is not known. `urgent` has the ids of the flaws that cannot wait. */
  fixes: z.object({ releases: count, cves: count, exploited: count, urgent: z.array(text) }),
  blockers: z.array(z.object({ check: text, summary: text, fix: text, command: maybeText })),
  notes: z.array(text),
});

/** A pool that `apply` leaves alone. `code` is for programs to go by, and `reason` says the same to people. */
const POOL = z.object({
  account: text,
  region: text,
  cluster: text,
  resource: text,
  code: text,
  reason: text,
  from: maybeText,
  to: maybeText,
  /** When the soak that it waits for ends. */
  until: z.optional(moment),
  /** For its owner: the value to pin. */
  pin: maybeText,
  /** What to do, which may end in `command`. */
  advice: maybeText,
  command: maybeText,
});

const WAVE = z.object({
  name: text.check(z.minLength(1)),
  soakDays: z.optional(z.number()),
  /** All that `apply` may do. */
  steps: z.array(STEP),
  leftToOwner: z.array(POOL),
  held: z.array(POOL),
  current: z.array(POOL),
  /** On what its releases rest. */
  notes: z.optional(z.array(text)),
});

const PLAN = z.object({
  schemaVersion: z.literal(PLAN_VERSION),
  createdAt: moment,
  /** What `--release` named. */
  releases: z.optional(z.array(text)),
  /** Present when the plan was given accounts to read. */
  accounts: z.optional(z.array(z.object({ id: text, name: maybeText }))),
  waves: z.array(WAVE),
  unmatched: z.array(POOL),
  /** What could not be read. A missing `cluster` or `resource` means all of them. */
  unchecked: z.array(
    z.object({ account: text, region: text, cluster: maybeText, resource: maybeText, reason: text, fix: maybeText }),
  ),
  notes: z.array(text),
});

export type Plan = z.infer<typeof PLAN>;
export type PlanWave = z.infer<typeof WAVE>;
export type PlanStep = z.infer<typeof STEP>;
export type PlanPool = z.infer<typeof POOL>;

/** What is wrong with a step whose fields each look right. */
function faultOf(step: PlanStep): string | undefined {
  const { resource, nodegroup, amiType, kubernetesVersion } = step;
  if (resource !== `nodegroup/${nodegroup}`) return 'names one group in resource and another in nodegroup';
  const line = lineOf(step);
  if (!line) return 'has an amiType for which AWS publishes no releases';
  const [from, to] = [line.family.parse(step.from), exactRelease(line, step.to)];
  if (!from) return `has a from that is no release of ${amiType}`;
  if (!to) return `has a to that is no release of ${amiType} for Kubernetes ${kubernetesVersion}`;
  return compareReleases(to, from) > 0 ? undefined : 'has a to that is not newer than its from';
}

function faultsOf({ waves }: Plan): string[] {
  const twice = <T>(items: readonly T[], keyOf: (item: T) => string): string[] =>
    [...groupBy(items, keyOf)].flatMap(([key, same]) => (same.length > 1 ? key : []));
  const steps = waves.flatMap((wave) => wave.steps);
  return [
    ...twice(waves, ({ name }) => name).map((name) => `two waves are named ${JSON.stringify(name)}`),
    ...twice(steps, locationId).map((id) => `${id} has two steps`),
    ...steps.flatMap((step) => {
      const fault = faultOf(step);
      return fault === undefined ? [] : `the step for ${step.cluster}/${step.nodegroup} ${fault}`;
    }),
  ];
}

/** `name` is what an error calls the plan, such as its file's path. Decode a file with `decodeText` first. */
export function parsePlan(written: string, name = 'The plan'): Plan {
  const damaged = (why: string): UserError =>
    new UserError(`${name} is damaged: ${why}. Make a new one with \`patchwatch plan --out FILE\`.`);
  let json: unknown;
  try {
    json = JSON.parse(written);
  } catch {
    throw damaged(written.trim() === '' ? 'it is empty' : 'it is not complete JSON, perhaps for a stray comma');
  }
  if (!isRecord(json) || typeof json.schemaVersion !== 'number' || !('waves' in json)) {
    throw new UserError(`${name} is not a patch plan. Make one with \`patchwatch plan --out FILE\`.`);
  }
  if (json.schemaVersion > PLAN_VERSION) {
    throw new UserError(
      `${name} has format version ${json.schemaVersion}, and this version of patchwatch reads ${PLAN_VERSION}. Upgrade patchwatch.`,
    );
  }
  const { data: plan, error } = PLAN.safeParse(json);
  if (!plan) {
    const [issue] = error.issues;
    const where = nameOf(issue?.path ?? []);
    throw damaged(
      issue?.code === 'unrecognized_keys'
        ? `${where} has the unknown key ${JSON.stringify(issue.keys[0])}`
        : `${where} is missing or not valid`,
    );
  }
  const [fault] = faultsOf(plan);
  if (fault !== undefined) throw damaged(fault);
  return plan;
}

export function serialisePlan(plan: Plan): string {
  return renderJson(plan);
}
