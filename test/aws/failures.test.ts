import { failureOf } from '../../lib/aws/failures';

test.each([
  [{ name: 'TimeoutError' }, 'transient', 'eks:X timed out'],
  [{ name: 'TimeoutError', code: 'ETIMEDOUT' }, 'transient', 'eks:X timed out'],
  [{ name: 'TimeoutError', code: 'ECONNRESET' }, 'transient', 'eks:X could not reach AWS (ECONNRESET)'],
  [{ code: 'SELF_SIGNED_CERT_IN_CHAIN' }, 'other', 'eks:X failed (SELF_SIGNED_CERT_IN_CHAIN)'],
  [{ name: 'RequestLimitExceeded', $metadata: { httpStatusCode: 503 } }, 'throttled', 'eks:X was throttled'],
  [{ name: 'AccessDeniedException', $metadata: { clockSkewCorrected: true } }, 'denied', 'eks:X is denied'],
  [
    { name: 'InvalidSignatureException', $metadata: { clockSkewCorrected: true } },
    'transient',
    "eks:X failed: this machine's clock is wrong",
  ],
  [
    { name: 'CredentialsProviderError', message: 'Token is expired.' },
    'credentials',
    'the AWS credentials have expired',
  ],
])('%j is %s', (fields, kind, reason) => {
  const code = fields.code ?? fields.name;
  expect(failureOf('eks:X', Object.assign(new Error('request 4f2a'), fields))).toEqual({
    ok: false,
    kind,
    reason,
    code,
  });
});

test("a failure keeps the name of AWS's error, for code to decide on", () => {
  const error = Object.assign(new Error('The specified bucket does not exist'), { name: 'NoSuchBucket' });
  expect(failureOf('s3:ListBucket', error)).toMatchObject({ kind: 'other', code: 'NoSuchBucket' });
});
