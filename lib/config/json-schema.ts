import * as z from 'zod';
import { matchShape, settingsShape } from './shape';

type JsonSchema = z.core.JSONSchema.BaseSchema;

const SCALAR: JsonSchema = { anyOf: [{ type: 'string' }, { type: 'number' }, { type: 'boolean' }] };
const ref = (name: string): JsonSchema => ({ $ref: `#/definitions/${name}` });
const generate = (shape: z.ZodType): JsonSchema => z.toJSONSchema(shape, { target: 'draft-7', io: 'input' });

function mapProperties(schema: JsonSchema, change: (property: JsonSchema, key: string) => JsonSchema): JsonSchema {
  const entries = Object.entries(schema.properties ?? {});
  return {
    ...schema,
    properties: Object.fromEntries(entries.map(([key, value]) => [key, change(value as JsonSchema, key)])),
  };
}

/** An editor types a file by YAML's rules, so it must be told of the forms that the loader also accepts. */
function asWritten(schema: JsonSchema, key: string, checkIds: readonly string[]): JsonSchema {
  const { description, ...rest } = schema;
  const orEmpty = (...options: JsonSchema[]): JsonSchema => ({ description, anyOf: [...options, { type: 'null' }] });
  const inner = (object: JsonSchema): JsonSchema =>
    mapProperties(object, (property, name) => asWritten(property, name, checkIds));
  const oneOrMany = (item: JsonSchema): JsonSchema => orEmpty({ type: 'array', items: item }, item);

  if (key === 'match') return ref('match');
  if (key === 'regions') return oneOrMany({ type: 'string' });
  if (key === 'accounts' || key === 'excludeAccounts') return oneOrMany(ref('scalar'));
  if (key === 'checks') return oneOrMany({ enum: [...checkIds] });
  if (key === 'cveWatch') return oneOrMany(schema.items as JsonSchema);
  if (key === 'accountName') return orEmpty(ref('scalar'));
  if (schema.type === 'array') return orEmpty({ ...rest, items: inner(schema.items as JsonSchema) });
  return schema.type === 'object' ? orEmpty(inner(rest)) : schema;
}

/** The content of patchwatch.schema.json, which gives editors completion and hints. */
export function configJsonSchema(checkIds: readonly string[]): JsonSchema {
  const schema = mapProperties(generate(settingsShape), (property, key) => asWritten(property, key, checkIds));
  const match = mapProperties({ ...generate(matchShape), $schema: undefined }, ({ description }, key) =>
    key === 'tags'
      ? { description, type: 'object', additionalProperties: ref('pattern') }
      : { description, allOf: [ref('pattern')] },
  );
  const pattern = { anyOf: [ref('scalar'), { type: 'array', minItems: 1, items: ref('scalar') }] };
  return {
    title: 'patchwatch.yaml',
    ...schema,
    properties: { $schema: { type: 'string' }, ...schema.properties },
    definitions: { match, pattern, scalar: SCALAR },
  };
}
