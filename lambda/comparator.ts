import type { Context } from 'aws-lambda';
import { compare } from '../lib/watch/functions/compare';
import { deployedSource } from '../lib/watch/functions/runtime';

const source = deployedSource();

export function handler(_event: unknown, context: Context): Promise<void> {
  return compare(source, context);
}
