/** Templates and wire messages have no fixed shape. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;

/** A deployed resource, with its intrinsics resolved. */
export interface Resource {
  stack: string;
  region: string;
  id: string;
  type: string;
  props: Json;
  /** What `Ref` gives. */
  ref: string;
  arn: string;
  /** What `Fn::GetAtt` gives. */
  attributes: Record<string, string>;
}

export const list = (value: Json): Json[] => (value === undefined ? [] : [value].flat());

/** What the sandbox's services share: the time, and the resources that exist. */
export class Cloud {
  /** Set once every feed points at loopback. Until then the functions run with PATCHWATCH_OFFLINE=1. */
  feedsOn = false;
  /** Shared with the handlers' threads. */
  readonly clock = new Float64Array(new SharedArrayBuffer(8));
  resources: Resource[] = [];
  url = '';
  /** Destroys so far. What is created after one has a new name, as on AWS. */
  generation = 0;
  readonly chaos = {
    /** SNS and EventBridge deliver everything twice. */
    duplicate: false,
    /** Queues and asynchronous invocations hand over the newest first. */
    reorder: false,
    /** A queue's batches run side by side, up to the event source's concurrency. */
    overlap: false,
  };
  private ids = 0;

  constructor(
    readonly account: string,
    readonly region: string,
  ) {}

  get now() {
    return this.clock[0];
  }

  set now(time: number) {
    this.clock[0] = time;
  }

  get isoNow() {
    return new Date(this.now).toISOString();
  }

  /** Shaped like a UUID, and the same on every run. */
  nextId() {
    return `00000000-0000-4000-8000-${String(++this.ids).padStart(12, '0')}`;
  }

  all(type: string) {
    return this.resources.filter((resource) => resource.type === `AWS::${type}`);
  }

  /** Finds a resource by its ARN, or by its name or URL. */
  find(type: string, name: string) {
    return this.all(type).find(({ arn, ref }) => arn === name || ref === name);
  }

  copies<T>(value: T) {
    return this.chaos.duplicate ? [value, value] : [value];
  }

  ordered<T>(values: T[]) {
    return this.chaos.reorder ? values.toReversed() : values;
  }
}
