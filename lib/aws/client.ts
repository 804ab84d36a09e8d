import type { SSMClientConfig } from '@aws-sdk/client-ssm';
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import type { MiddlewareStack } from '@smithy/types';
import { SECOND } from '../model/time';
import { BoundedHandler } from './handler';
import { requireShape } from './shape';

export type Credentials = SSMClientConfig['credentials'];

export interface Client {
  readonly config: { readonly credentials: Credentials };
  readonly middlewareStack: unknown;
  destroy(): void;
}

export type ClientClass<C, Config = object> = new (config: Config) => C;

/**
 * Makes every AWS client, so that each one uses the proxy, ends a reply that goes on for ever, and refuses one that is
 * not AWS's. `timeout` is for one attempt. The defaults suit the pipeline's own small calls.
 */
export function openClient<C extends Client, Config extends object>(
  type: ClientClass<C, Config>,
  config?: NoInfer<Config>,
  timeout = 5 * SECOND,
): C {
  const requestHandler = new BoundedHandler(timeout);
  const client = new type({
    maxAttempts: 5,
    requestHandler,
    // The clients that fetch SSO credentials would otherwise make a handler of their own.
    credentialDefaultProvider: (init: object) => defaultProvider({ ...init, clientConfig: { requestHandler } }),
    ...config,
  } as Config);
  const stack = client.middlewareStack as MiddlewareStack<object, object>;
  stack.add(requireShape, { step: 'deserialize', priority: 'high' });
  return client;
}
