import { CRASH, errorIn, fixFor } from '../../lib/doctor/logged-error';

const thrown = (errorType, errorMessage, how = 'Invoke Error') =>
  `2026-07-20T12:00:00.000Z\t1234\tERROR\t${how} \t${JSON.stringify({ errorType, errorMessage, stack: ['at x'] })}\n`;
const denied = 'User: arn:aws:sts::1:assumed-role/x is not authorized to perform:';

test.each([
  [thrown('AccessDeniedException', `${denied} dynamodb:PutItem on resource: t`), /^Allow dynamodb:PutItem to the/],
  [
    thrown('AuthorizationError', `${denied} SNS:Publish with an explicit deny in a service control policy`),
    /^Change the service control policy so that it allows SNS:Publish/,
  ],
  [thrown('KMSAccessDeniedException', 'The key refuses'), /^Allow that call/],
  [thrown('KMSDisabledException', 'The request was rejected'), /^Enable that KMS key/],
  [thrown('ResourceNotFoundException', 'Requested resource not found'), /^Restore/],
  [thrown('ThrottlingException', 'Slow down', 'Unhandled Promise Rejection'), /throttling/],
  ['2026-07-20T12:15:00.000Z 1234 Task timed out after 900.02 seconds\n', /out of time/],
  ['REPORT RequestId: 1234\tDuration: 900000.00 ms\tStatus: timeout\n', /out of time/],
  ['REPORT RequestId: 1234\tStatus: error\tError Type: Runtime.OutOfMemory\n', /out of memory/],
])('%j is a crash with a fix', (line, fix) => {
  expect(errorIn(line).kind).toBe(CRASH);
  expect(fixFor(errorIn(line))).toMatch(fix);
});

test('an error that is not recognised is named, and gets no made-up fix', () => {
  const error = errorIn(thrown('TypeError', 'x is not a function', 'Uncaught Exception'));
  expect([error.text, fixFor(error)]).toEqual(['TypeError: x is not a function', undefined]);
});

test.each([
  'START RequestId: 1234 Version: $LATEST\n',
  'REPORT RequestId: 1234\tDuration: 12.00 ms\n',
  '{"level":"WARN","message":"Unchecked","cluster":"Task timed out"}\n',
  '{"cut short',
])('%j is no error', (line) => expect(errorIn(line)).toBeUndefined());

test("a log's text loses its URLs and control characters, and is cut short", () => {
  const cause = `POST https://hooks.slack.com/services/T0/B0/sEcReT \x1b[2J\u202e\nfailed ${'x'.repeat(5000)}`;
  for (const line of [thrown('Error', cause), JSON.stringify({ message: 'Will retry', cause })]) {
    expect(errorIn(line).text).toMatch(/^(Error: )?POST \(a URL\) \ufffd\[2J\ufffd failed x{1,700}…$/);
  }
});
