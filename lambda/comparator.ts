import type { Context } from 'aws-lambda';
import { compare } from '../lib/watch/functions/compare';
import { deployedRuntime } from '../lib/watch/functions/runtime';

const runtime = deployedRuntime();

export function handler(event: unknown, context: Context): Promise<unknown> {
  return compare(runtime, event, context);
}
