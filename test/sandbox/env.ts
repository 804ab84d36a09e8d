import { devNull } from 'node:os';

/**
 * This process's environment with every route to real AWS closed: dummy keys, no profile, no instance metadata, no
 * telemetry, no proxy, and a loopback endpoint. The default port is one on which nothing listens. The feeds are off, and
 * their cache is where nothing can be written, so a test that wants one gives a temporary folder of its own.
 */
export function loopbackEnv(endpoint = 'http://127.0.0.1:1'): Record<string, string> {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(AWS_|CDK_|KUBECONFIG$)|_proxy$/i.test(name));
  return {
    ...Object.fromEntries(inherited),
    AWS_ENDPOINT_URL: endpoint,
    AWS_REGION: 'eu-west-1',
    AWS_ACCESS_KEY_ID: 'user',
    AWS_SECRET_ACCESS_KEY: 'sandbox',
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
    AWS_EC2_METADATA_DISABLED: 'true',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    CDK_DISABLE_VERSION_CHECK: 'true',
    KUBECONFIG: devNull,
    PATCHWATCH_OFFLINE: '1',
    XDG_CACHE_HOME: devNull,
  };
}

/** For a process all of whose feeds point at loopback. */
export const FEEDS_ON = { PATCHWATCH_OFFLINE: '' };

/** Opens a reader that does ask, for feeds on loopback. Every other reader of this process stays offline. */
export function withFeedsOn<T>(open: () => T): T {
  Object.assign(process.env, FEEDS_ON);
  try {
    return open();
  } finally {
    process.env.PATCHWATCH_OFFLINE = '1';
  }
}

/** Gives this process that environment. */
export function stayOnLoopback(endpoint?: string) {
  const env = loopbackEnv(endpoint);
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  Object.assign(process.env, env, { AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true' });
}
