import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { GetParameterCommand, SSMClient, type SSMClientConfig } from '@aws-sdk/client-ssm';
import { openClient } from '../../../aws/client';
import type { WebhookLocation } from '../../../config/routes';
import { parseArn } from '../../../model/arn';
import { failure, ok, type Read } from '../../../model/read';
import { parseWebhookUrl } from './webhook-url';

/** Errors that no retry will cure. */
const NEEDS_A_PERSON =
  /NotFound|AccessDenied|InvalidKeyId|DecryptionFailure|InvalidRequest|InvalidParameter|Validation/;

/** Gives the URL. A failure needs a person, and its reason never quotes what is stored. */
export type ReadWebhook = (location: WebhookLocation) => Promise<Read<string>>;

/** Nothing is cached, so a rotated webhook is used from the next message on. Passing faults are thrown. */
export function webhookReader(options: Pick<SSMClientConfig, 'region'> = {}): ReadWebhook {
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

  return async (location) => {
    const place = `${location.store === 'secret' ? 'secret' : 'SSM parameter'} ${location.name}`;
    try {
      const parsed = parseWebhookUrl((await storedValue(location)) ?? '');
      return 'url' in parsed ? ok(parsed.url) : failure('other', `The ${place} cannot be used: ${parsed.problem}`);
    } catch (error) {
      if (!(error instanceof Error && NEEDS_A_PERSON.test(error.name))) throw error;
      const code = error.name;
      if (code.includes('NotFound')) return { ...failure('absent', `The ${place} does not exist`), code };
      const kind = code.startsWith('AccessDenied') ? 'denied' : 'other';
      return { ...failure(kind, `The ${place} cannot be read (${code})`), code };
    }
  };
}
