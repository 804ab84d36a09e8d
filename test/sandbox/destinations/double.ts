import type { Call, Reply, Request } from '../server';

export interface Host {
  url(): string;
  now(): number;
  hang(request: Request): Promise<never>;
}

export interface Fault {
  /** Only this route. */
  route?: string;
  /** How many posts it affects. */
  times?: number;
  /** The message arrives all the same. */
  posted?: boolean;
  retryAfter?: number;
}

export interface Answer {
  status: number;
  body: string;
  retryAfter?: number;
}

/** What the stand-ins for all destinations share. Each route has its own URL or key. */
export abstract class Double<Message extends { route: string; at: Date }> {
  /** What reached people. */
  readonly messages: Message[] = [];
  /** Every post, with its answer. A post that was never answered has the status 0. */
  readonly posts: { route: string; at: Date; status: number; body: string }[] = [];
  private faults: (Fault & Answer & { times: number })[] = [];
  private rotations = new Map<string, number>();
  private read = 0;

  /** `action` names its calls for `kill` and `interrupt`. It serves the paths that begin with `path`. */
  constructor(
    protected host: Host,
    readonly action: string,
    readonly path: string,
  ) {}

  /** What the route must store: its URL or key, then any signing secret. */
  abstract stored(route: string): string[];

  /** Whose post this is. */
  protected abstract routeOf(request: Request): string;

  /** The answer to a URL or key that is not the route's present one. */
  protected abstract turnAway(request: Request, route: string): Answer | undefined;

  /** Applies the service's rules, and adds to `messages` what passes them. */
  protected abstract accept(request: Request, route: string, at: Date): Answer;

  protected errorBody(status: number) {
    return `error ${status}`;
  }

  /** Part of each URL or key, so that `revoke` changes it and a test can search the logs for `s3cr3tT0ken`. */
  protected token(route: string) {
    return `s3cr3tT0ken${this.rotations.get(route) ?? 0}`;
  }

  /** The messages that have arrived since the last call. */
  take() {
    const fresh = this.messages.slice(this.read);
    this.read = this.messages.length;
    return fresh;
  }

  fail(status = 500, fault: Fault = {}, body = this.errorBody(status)) {
    this.faults.push({ times: Infinity, ...fault, status, body });
  }

  hang(fault: Fault = {}) {
    this.fail(0, fault, '');
  }

  /** Ends the route's URL or key for good. `stored` then gives a new one, which nobody has stored yet. */
  revoke(route = 'default') {
    this.rotations.set(route, (this.rotations.get(route) ?? 0) + 1);
  }

  /** Undoes `fail` and `hang`. */
  recover() {
    this.faults = [];
  }

  private answer(request: Request, route: string, at: Date): Answer {
    const stranger = this.turnAway(request, route);
    if (stranger) return stranger;
    const fault = this.faults.find((entry) => entry.times > 0 && (entry.route ?? route) === route);
    if (fault) fault.times--;
    if (fault && !fault.posted) return fault;
    const answer = this.accept(request, route, at);
    return answer.status < 300 ? (fault ?? answer) : answer;
  }

  service = (request: Request): Call => {
    const route = this.routeOf(request);
    const run = (): Reply | Promise<Reply> => {
      const at = new Date(this.host.now());
      const { status, body, retryAfter = status === 429 ? 1 : undefined } = this.answer(request, route, at);
      this.posts.push({ route, at, status, body });
      if (status === 0) return this.host.hang(request);
      return { status, body, headers: retryAfter === undefined ? undefined : { 'retry-after': String(retryAfter) } };
    };
    return { action: this.action, resources: [route], run, fail: (status, body) => ({ status, body }) };
  };
}
