import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Logger } from '@aws-lambda-powertools/logger';
import type { Context } from 'aws-lambda';
import type { Config } from '../config/config';
import { parseArn } from '../model/arn';
import { CONFIG_FILE, ENV } from '../model/deployment';

export const log = new Logger({ serviceName: 'patchwatch' });

export function environment(name: keyof typeof ENV): string {
  const value = process.env[ENV[name]];
  if (!value) throw new Error(`${ENV[name]} is not set. Deploy this function through the PatchWatch construct.`);
  return value;
}

/** The configuration beside the bundle, which synthesis has already checked. */
export function deployedConfig(): Config {
  return JSON.parse(readFileSync(join(__dirname, CONFIG_FILE), 'utf8')) as Config;
}

export function invokedIn({ invokedFunctionArn }: Context): { account: string; region: string } {
  const { region = '', account = '' } = parseArn(invokedFunctionArn);
  return { account, region };
}
