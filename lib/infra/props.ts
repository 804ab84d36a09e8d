import { Token } from 'aws-cdk-lib/core';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { Construct } from 'constructs';
import * as z from 'zod';
import { withDefaults, type Config } from '../config/config';
import { badValue, configError, describe, type Path } from '../config/problems';
import { parseSettings } from '../config/schema';
import { childShape, sectionOf, settingsShape } from '../config/shape';
import { chooseProp } from '../config/suggest';
import { isRecord, unique } from '../model/collections';
import { UserError } from '../model/errors';
import { ALL_CHECK_IDS } from '../pins/check-ids';

export interface ResolvedProps {
  readonly config: Config;
  readonly encryptionKey?: IKey;
  /** May be a token, which `config` never holds. */
  readonly alarmEmail?: string;
}

/** The CDK takes anything with a `resolve` method for a token, a stack included. */
export const isToken = (value: unknown): boolean => Token.isUnresolved(value) && !Construct.isConstruct(value);

function rejectToken(value: unknown, path: Path): void {
  if (!isToken(value)) return;
  throw new UserError(
    `PatchWatch: ${path.join('.')} is a CDK token, whose value is known only at deploy time. ` +
      'Settings are written to a file during synthesis, so give a literal value, such as the name of the secret.',
  );
}

/** Nothing looks inside a stand-in, so validation ends, whatever the object refers to. */
const standInFor = (value: unknown): unknown =>
  typeof value === 'object' && value !== null ? Symbol(describe(value)) : value;

/** A copy that goes only as deep as the settings do. Any other object, and any construct, gets a stand-in. */
function plainData(value: unknown, shape: z.core.$ZodType | undefined, path: Path): unknown {
  rejectToken(value, path);
  if (Array.isArray(value) && (shape instanceof z.ZodArray || shape instanceof z.ZodUnion)) {
    return value.map((item, index) => plainData(item, childShape(shape, index), [...path, index]));
  }
  const section = sectionOf(shape);
  const isMapping = section !== undefined || shape instanceof z.ZodRecord;
  if (!isMapping || !isRecord(value) || Construct.isConstruct(value)) return standInFor(value);
  const inherited = Object.keys(section?.shape ?? {}).filter((key) => key in value);
  const entries = unique([...Object.keys(value), ...inherited]).map((key) => {
    rejectToken(key, [...path, key]);
    const child = childShape(shape, key);
    return [key, child ? plainData(value[key], child, [...path, key]) : standInFor(value[key])];
  });
  return Object.fromEntries(entries);
}

function keyOf(given: unknown): IKey | undefined {
  if (given === undefined || given === null) return undefined;
  if (isRecord(given) && 'keyArn' in given) return given as unknown as IKey;
  throw configError([badValue(['encryptionKey'], given, 'Give a KMS key, such as one from Key.fromKeyArn.')]);
}

function mappingOf(value: unknown, name: string): Readonly<Record<string, unknown>> {
  if (isRecord(value) && !Construct.isConstruct(value)) return value;
  throw configError([badValue([name], value, 'Give a plain object.')]);
}

/** Checks the construct's props as patchwatch.yaml is checked, and fills in the defaults. */
export function resolveProps(props: unknown): ResolvedProps {
  const { encryptionKey, ...settings } = mappingOf(props, 'props');
  // Only the subscription and an output need the address, and CloudFormation resolves both.
  const token = isToken(settings.alarmEmail) ? Token.asString(settings.alarmEmail) : undefined;
  const literal = token === undefined ? settings : { ...settings, alarmEmail: undefined };
  const config = withDefaults(parseSettings(plainData(literal, settingsShape, []), ALL_CHECK_IDS, ['encryptionKey']));
  return { config, encryptionKey: keyOf(encryptionKey), alarmEmail: token ?? config.alarmEmail };
}

/** For props that are not settings, and whose values are the CDK's to judge. */
export function rejectUnknownProps(props: unknown, known: readonly string[], path: Path = []): void {
  const unknown = Object.keys(mappingOf(props, path.join('.') || 'props')).filter((key) => !known.includes(key));
  const problems = unknown.map((key) => ({
    path: [...path, key],
    text: `${[...path, key].join('.')} is not a setting. ${chooseProp(key, known)}`,
  }));
  if (problems.length > 0) throw configError(problems);
}
