import { UncheckedError, UserError } from '../model/errors';
import { failure, type Failure } from '../model/read';
import { BAD_REPLY, BadReply, CHECK_PROXY, ENDLESS_REPLY, notFromAws } from './bad-reply';
import { usesProxy } from './proxy';

interface SdkError extends Error {
  readonly code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number; readonly clockSkewCorrected?: boolean };
}

export const STOPPED = failure('stopped', 'the scan stopped before this was read');

/** AWS's own message is left out, since it holds session names and request ids. */
function classify(action: string, { name, message, code, $metadata }: SdkError): Failure {
  const status = $metadata?.httpStatusCode;

  if (/^(Credentials|Token)ProviderError$/.test(name)) {
    const expired = /expired|sso login/i.test(message);
    return failure('credentials', expired ? 'the AWS credentials have expired' : 'no AWS credentials were found');
  }
  // The SDK has already corrected its offset, so another attempt will be signed in time.
  if ($metadata?.clockSkewCorrected && /Signature|RequestExpired|Skewed|AuthFailure/.test(name)) {
    return failure('transient', `${action} failed: this machine's clock is wrong`);
  }
  if (/^(ExpiredToken|RequestExpired)/.test(name) || /security token .* is expired/.test(message)) {
    return failure('credentials', 'the AWS credentials have expired');
  }
  if (/^(InvalidSignature|SignatureDoesNotMatch|IncompleteSignature)/.test(name)) {
    return failure('credentials', 'the AWS credentials are not valid');
  }
  if (/^(UnrecognizedClient|InvalidClientTokenId|AuthFailure|OptInRequired|RegionDisabled)/.test(name)) {
    return failure('rejected', 'the region is not enabled, or does not accept these credentials');
  }
  if (status === 429 || /Throttl|TooManyRequests|RequestLimitExceeded/.test(name)) {
    return failure('throttled', `${action} was throttled`);
  }
  if (status === 403 || /^(AccessDenied|Unauthorized)/.test(name)) return failure('denied', `${action} is denied`);
  if (name === 'ResourceNotFoundException') return failure('absent', `${action} found nothing`);
  if (code ? code === 'ETIMEDOUT' : name === 'TimeoutError') return failure('transient', `${action} timed out`);
  if (status !== undefined && status >= 500) return failure('transient', `${action} failed with a server error`);
  if (code && /^E[A-Z_]+$/.test(code)) {
    return failure('transient', `${action} could not reach AWS${usesProxy() ? ' or the proxy' : ''} (${code})`);
  }
  return failure('other', `${action} failed (${code ?? name})`);
}

function badReplyIn(error: SdkError): BadReply | undefined {
  if (error instanceof BadReply) return error;
  // Node's parser gives these codes to a reply that is not even HTTP.
  if (String(error.code).startsWith('HPE_')) return notFromAws();
  // The SSO provider keeps only the text of the error that it met.
  const onTheWay = new RegExp(`^(${BAD_REPLY}|${ENDLESS_REPLY}|TimeoutError|Error: (connect|getaddrinfo) E)`);
  if (error.name !== 'CredentialsProviderError' || !onTheWay.test(error.message)) return undefined;
  return new BadReply(`got no credentials, as AWS's sign-in service did not answer; ${CHECK_PROXY}`);
}

/** What an SDK call threw, as a value. `action` is the IAM action, which the reason names. */
export function failureOf(action: string, thrown: unknown): Failure {
  const error: SdkError =
    typeof thrown === 'object' && thrown !== null ? (thrown as SdkError) : new Error(String(thrown));
  const bad = badReplyIn(error);
  if (bad) return { ...failure('transient', `${action} ${bad.problem}`), code: bad.name };
  return { ...classify(action, error), code: error.code ?? error.name };
}

/** The reply did not begin in time, or did not end. */
export function isStall({ code }: Failure): boolean {
  return code === 'TimeoutError' || code === ENDLESS_REPLY;
}

/** Something answered, but not as AWS does. Nothing that the user gave is at fault. */
export function isBadReply({ code }: Failure): boolean {
  return code === BAD_REPLY || code === ENDLESS_REPLY;
}

/** The error for a failure that leaves a command nothing to report. */
export function fatalError(cause: Failure, message: string): UserError {
  return isBadReply(cause) ? new UncheckedError(message) : new UserError(message);
}
