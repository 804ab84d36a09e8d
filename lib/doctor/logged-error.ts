/** Reads an error out of a line of a function's log, and says what mends it. */
import { hideUrls } from '../config/problems';
import { isRecord } from '../model/collections';
import { truncate } from '../text/prose';
import { neutralise } from '../text/unsafe';

/** The kind of an error that ended an invocation. One that a function handled has its own log message as its kind. */
export const CRASH = 'crash';

export interface LoggedError {
  readonly kind: string;
  /** Safe to print. */
  readonly text: string;
}

function fieldsOf(json: string): Readonly<Record<string, unknown>> {
  try {
    const parsed: unknown = JSON.parse(json);
    return isRecord(parsed) ? parsed : {};
  } catch {
    return {};
  }
}

function rawErrorIn(line: string): LoggedError | undefined {
  if (line.startsWith('{')) {
    const { message, cause } = fieldsOf(line);
    return typeof message === 'string' && typeof cause === 'string' ? { kind: message, text: cause } : undefined;
  }
  const [, thrown] = /(?:Invoke Error|Uncaught Exception|Unhandled Promise Rejection)\s+(.*)/.exec(line) ?? [];
  if (thrown !== undefined) {
    const { errorType, errorMessage = thrown } = fieldsOf(thrown);
    return { kind: CRASH, text: [errorType, errorMessage].filter((part) => typeof part === 'string').join(': ') };
  }
  if (/Task timed out|Status: timeout/.test(line)) return { kind: CRASH, text: 'Task timed out' };
  const [killed] = /Runtime\.OutOfMemory|Runtime exited with error: signal: killed/.exec(line) ?? [];
  return killed === undefined ? undefined : { kind: CRASH, text: killed };
}

/** Knows the lines of Lambda's Node.js runtime, and the functions' own that give a `cause`. */
export function errorIn(line: string): LoggedError | undefined {
  const error = rawErrorIn(line);
  return error && { ...error, text: truncate(neutralise(hideUrls(error.text)).trim(), 700) };
}

const FIXES: readonly (readonly [RegExp, string])[] = [
  [
    /KMS\w*(Disabled|InvalidState|NotFound)|DisabledException|key\b.* is (disabled|pending deletion)/i,
    'Enable that KMS key, or cancel its deletion.',
  ],
  [
    /ResourceNotFound|NoSuchBucket|bucket does not exist/,
    'Restore what it names, or point the settings at what exists.',
  ],
  [
    /Throttl|Throughput|Rate exceeded/,
    'AWS is throttling the function. If that lasts, look for what else uses the quota, or ask for a higher one.',
  ],
  [
    /^Task timed out/,
    'It ran out of time. The lines before that one in its log show how far it came, and so which service was slow.',
  ],
  [/^Runtime(\.OutOfMemory| exited)/, 'It was killed, which usually means that it ran out of memory.'],
];

/** Nothing for an error that is not recognised. */
export function fixFor({ text }: LoggedError): string | undefined {
  const [denied, action = 'that call'] =
    /not authorized to perform:? ([\w-]+:\w+)/i.exec(text) ?? /Access ?Denied|AuthorizationError/i.exec(text) ?? [];
  if (denied === undefined) return FIXES.find(([pattern]) => pattern.test(text))?.[1];
  const [, policy] = /(service control policy|resource control policy|permissions boundary)/.exec(text) ?? [];
  if (policy !== undefined) return `Change the ${policy} so that it allows ${action} to the function's role.`;
  return (
    `Allow ${action} to the function's role, as docs/permissions.md lists it. A deploy does not undo an edit by ` +
    "hand, so check the role's policy, and any policy of the resource or the organisation that denies it."
  );
}
