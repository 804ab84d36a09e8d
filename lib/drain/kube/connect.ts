/** The Kubernetes client supplies certificates, proxies and credentials. It is given one context, and looks for no other. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { messageOf, UserError } from '../../model/errors';
import { word, type Fields } from './fields';
import type { KubeContext } from './kubeconfig';
import { readWith } from './live';
import type { KubeCluster } from './objects';
import { runPlugin, type Credential } from './plugin';
import { proxyFor } from './proxy';

function isPlain({ server }: KubeContext): boolean {
  return server.startsWith('http:');
}

async function optionsFor(context: KubeContext, user: Fields): Promise<RequestOptions> {
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const { name, server } = context;
  const cluster = { ...context.cluster, 'proxy-url': word(context.cluster['proxy-url']) || proxyFor(server) };
  const config = new KubeConfig();
  config.loadFromString(
    JSON.stringify({
      'current-context': name,
      contexts: [{ name, context: { cluster: name, user: name } }],
      clusters: [
        { name, cluster: { ...cluster, server, ...(isPlain(context) && { 'insecure-skip-tls-verify': true }) } },
      ],
      users: [{ name, user }],
    }),
  );
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  return options;
}

export type ClusterReader = (signal: AbortSignal) => Promise<KubeCluster>;

/** Lends the terminal to a plugin, which may ask for a code or show a link. */
type Lend = (plugin: () => Promise<Credential>) => Promise<Credential>;

/** A watch outlasts an EKS token, so a plugin runs again once its credential has expired or a read has failed. */
export function connect(context: KubeContext, lend: Lend): ClusterReader {
  let credential: Credential | undefined;
  const currentUser = async (signal: AbortSignal): Promise<Fields> => {
    // As with kubectl, plain HTTP serves for `kubectl proxy`, and carries no credentials.
    if (isPlain(context)) return {};
    const { exec, ...user } = context.user;
    if (user.tokenFile) return { ...user, token: readFileSync(word(user.tokenFile), 'utf8').trim() };
    if (!exec || user.token) return user;
    if (!credential || credential.expires <= Date.now()) credential = await lend(() => runPlugin(context, signal));
    return { ...user, ...credential.user };
  };
  const signIn = async (signal: AbortSignal): Promise<RequestOptions> => {
    try {
      return await optionsFor(context, await currentUser(signal));
    } catch (cause) {
      throw new UserError(`Cannot sign in to context ${context.name}: ${messageOf(cause).trim()}`, { cause });
    }
  };
  return async (signal) => {
    const signedIn = new AbortController();
    const stopped = once(signal, 'abort', { signal: signedIn.signal }).then(() => ({}));
    try {
      return await readWith(context.server, await Promise.race([signIn(signal), stopped]), signal);
    } catch (error) {
      credential = undefined;
      throw error;
    } finally {
      signedIn.abort();
    }
  };
}
