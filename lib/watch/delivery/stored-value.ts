/** The URLs, keys and signing secrets that routes keep in Parameter Store or Secrets Manager. */
import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { GetParameterCommand, SSMClient, type SSMClientConfig } from '@aws-sdk/client-ssm';
import { openClient } from '../../aws/client';
import type { WebhookLocation } from '../../config/routes';
import { parseArn } from '../../model/arn';
import { failure, ok, type Read } from '../../model/read';

/** Errors that no retry will cure. */
const NEEDS_A_PERSON =
  /NotFound|AccessDenied|InvalidKeyId|DecryptionFailure|InvalidRequest|InvalidParameter|Validation/;

/** For a stand-in during tests. Nothing sent there leaves the machine. */
const LOOPBACK_HOSTS = ['127.0.0.1', 'localhost', '[::1]'];

/** A problem never quotes the value, which is a secret. It follows "cannot be used: ". */
export type Parsed = { readonly value: string } | { readonly problem: string };

export interface StoredValue {
  /** It follows "holds": `an incoming-webhook URL`. */
  readonly what: string;
  /** It follows "paste": `the URL of the channel's incoming webhook`. */
  readonly paste: string;
  parse(stored: string): Parsed;
}

/** A failure needs a person, and its reason never quotes what is stored. */
export type ReadStored = (location: WebhookLocation, kind: StoredValue) => Promise<Read<string>>;

/** Secrets Manager's console stores a key and a value unless told otherwise. */
function fieldOf(stored: string, wanted: RegExp): string {
  try {
    const fields = Object.values(JSON.parse(stored) as object).filter((field) => wanted.test(String(field)));
    return fields.length === 1 && stored.trimStart()[0] !== '"' ? String(fields[0]) : stored;
  } catch {
    return stored;
  }
}

/** A value without what people store around it: quotes, white space, or JSON of which one field looks as `wanted`. */
export function unwrap(stored: string, wanted = /^\W*https?:/): string {
  return fieldOf(stored, wanted).replace(/^[\s"'“”‘’`<]+|(?:[\s"'“”‘’`>]|\\[rn])+$/g, '');
}

export function urlIn(value: string): URL | undefined {
  return /\s/.test(value) || !URL.canParse(value) ? undefined : new URL(value);
}

export function isLoopback({ protocol, hostname }: URL): boolean {
  return /^https?:$/.test(protocol) && LOOPBACK_HOSTS.includes(hostname);
}

/** Nothing is cached, so a rotated value is used from the next message on. Passing faults are thrown. */
export function storedReader(options: Pick<SSMClientConfig, 'region'> = {}): ReadStored {
  const ssm = openClient(SSMClient, options);

  async function storedValue({ store, name }: WebhookLocation): Promise<string | undefined> {
    if (store === 'parameter') {
      return (await ssm.send(new GetParameterCommand({ Name: name, WithDecryption: true }))).Parameter?.Value;
    }
    // A secret that is named by ARN may be in another region.
    const region = parseArn(name).region ?? options.region;
    const secrets = openClient(SecretsManagerClient, { region });
    try {
      return (await secrets.send(new GetSecretValueCommand({ SecretId: name }))).SecretString;
    } finally {
      secrets.destroy();
    }
  }

  return async (location, kind) => {
    const place = `${location.store === 'secret' ? 'secret' : 'SSM parameter'} ${location.name}`;
    try {
      const parsed = kind.parse((await storedValue(location)) ?? '');
      return 'value' in parsed ? ok(parsed.value) : failure('other', `The ${place} cannot be used: ${parsed.problem}`);
    } catch (error) {
      if (!(error instanceof Error && NEEDS_A_PERSON.test(error.name))) throw error;
      const code = error.name;
      if (code.includes('NotFound')) return { ...failure('absent', `The ${place} does not exist`), code };
      const isDenied = code.startsWith('AccessDenied');
      return { ...failure(isDenied ? 'denied' : 'other', `The ${place} cannot be read (${code})`), code };
    }
  };
}
