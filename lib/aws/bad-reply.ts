export const BAD_REPLY = 'BadReply';
/** It was still arriving when its time or size ran out. */
export const ENDLESS_REPLY = 'EndlessReply';

/** Something answered, but not as AWS does. */
export class BadReply extends Error {
  /** Makes the SDK try again, in a client that leaves retries to it. */
  readonly $retryable = {};

  /** `problem` completes a sentence that starts with the call. */
  constructor(
    readonly problem: string,
    override readonly name: typeof BAD_REPLY | typeof ENDLESS_REPLY = BAD_REPLY,
  ) {
    super(`A call to AWS ${problem}`);
  }
}

export const CHECK_PROXY = 'check for a proxy or firewall in the way';

/** The reply's own text is left out, since a proxy's page may quote the request or name the user. */
export function notFromAws(status?: number): BadReply {
  return new BadReply(`got a reply that is not AWS's${status ? ` (HTTP ${status})` : ''}; ${CHECK_PROXY}`);
}
