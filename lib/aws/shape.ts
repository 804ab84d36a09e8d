/**
 * The SDK turns an empty or foreign 200 into an empty result, which would pass for "nothing there" or "sent". Here each
 * result is held against the SDK's own schema of that call's answer, so a new call needs nothing added.
 */
import { NormalizedSchema } from '@smithy/core/schema';
import { getSmithyContext } from '@smithy/core/transport';
import type { DeserializeMiddleware, MetadataBearer, StaticOperationSchema } from '@smithy/types';
import { isRecord } from '../model/collections';
import { notFromAws } from './bad-reply';
import type { WholeResponse } from './handler';

/** DynamoDB answers `{}` for a write, and for an item that does not exist. Other services send even an empty list. */
const MAY_LACK_MEMBERS = /^(Get|Put|Update|Delete)Item$/;

type Output = MetadataBearer & Record<string, unknown>;

function fits(schema: NormalizedSchema, value: unknown): boolean {
  if (schema.isListSchema()) return Array.isArray(value) && value.every((item) => fits(schema.getValueSchema(), item));
  if (schema.isStructSchema()) return isRecord(value) && Object.keys(value).length > 0;
  if (schema.isMapSchema()) return isRecord(value);
  return !schema.isStringSchema() || typeof value === 'string';
}

function isAnswer([, , call, , , answer]: StaticOperationSchema, output: Output, { opening }: WholeResponse): boolean {
  const inBody = [...NormalizedSchema.of(answer).structIterator()].filter(([, member]) => {
    const { httpHeader, httpPrefixHeaders, httpResponseCode } = member.getMergedTraits();
    return (httpHeader ?? httpPrefixHeaders ?? httpResponseCode) === undefined;
  });
  // An object's or a function's own bytes, which only their reader can judge.
  if (inBody.some(([, member]) => member.getMergedTraits().httpPayload)) return true;

  const given = inBody.filter(([name]) => (output[name] ?? '') !== '');
  if (given.length > 0) return given.every(([name, member]) => fits(member, output[name]));

  const text = opening.replace(/\s/g, '');
  // With a request id, an unknown member in AWS's spelling is one that AWS has added since.
  const emptyJson = text === '{}' || (/^\{"[A-Z]/.test(text) && output.$metadata.requestId !== undefined);
  if (inBody.length > 0) return emptyJson && MAY_LACK_MEMBERS.test(call);
  return emptyJson || text === '' || text.includes(`<${call}Response`);
}

/** Goes around the SDK's deserializer, and inside its retries. */
export const requireShape: DeserializeMiddleware<object, object> = (next, context) => async (args) => {
  const result = await next(args).catch((error: unknown) => {
    const { $response, $fault } = error as { $response?: WholeResponse; $fault?: string };
    // A reply came, and the SDK could parse it neither as a result nor as an error.
    throw $response && !$fault && $response.statusCode !== 429 ? notFromAws($response.statusCode) : error;
  });
  const response = result.response as WholeResponse;
  const schema = getSmithyContext(context).operationSchema as StaticOperationSchema;
  if (!isAnswer(schema, result.output as Output, response)) throw notFromAws(response.statusCode);
  return result;
};
