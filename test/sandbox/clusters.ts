import { createHash, createHmac } from 'node:crypto';
import { startKube, type KubeOptions } from './kube';
import type { Sandbox } from './sandbox';

/** Checks a token as EKS does, by Signature Version 4 worked out apart from the SDK. Gives the caller's access key. */
function callerOf(token: string, region: string, cluster: string) {
  const [, encoded] = /^k8s-aws-v1\.([\w-]+)$/.exec(token) ?? [];
  if (!encoded) return undefined;
  const { origin, host, searchParams: query } = new URL(Buffer.from(encoded, 'base64url').toString());
  const signature = query.get('X-Amz-Signature');
  query.delete('X-Amz-Signature');
  query.sort();
  const [caller, day] = query.get('X-Amz-Credential').split('/');
  const scope = [day, region, 'sts', 'aws4_request'];
  const hash = (text) => createHash('sha256').update(text).digest('hex');
  const request = ['GET', '/', query, `host:${host}`, `x-k8s-aws-id:${cluster}`, '', 'host;x-k8s-aws-id', hash('')];
  const signed = ['AWS4-HMAC-SHA256', query.get('X-Amz-Date'), scope.join('/'), hash(request.join('\n'))].join('\n');
  const expected = [...scope, signed].reduce(
    (key, text) => createHmac('sha256', key).update(text).digest(),
    'AWS4sandbox',
  );
  const forSts = origin === `https://sts.${region}.amazonaws.com` && query.get('Action') === 'GetCallerIdentity';
  return forSts && signature === expected.toString('hex') ? caller : undefined;
}

/** Gives an EKS cluster an API server, which closes with the sandbox. `network` is its `resourcesVpcConfig`. */
export async function attachKube(
  sandbox: Pick<Sandbox, 'server' | 'onClose'>,
  region: string,
  name: string,
  options: KubeOptions,
  network = {},
) {
  const kube = await startKube({ accepts: (token) => callerOf(token, region, name) !== undefined, ...options });
  sandbox.onClose.push(kube.close);
  sandbox.server.hooks.push(async (call, request, next) => {
    const reply = await next();
    const ours =
      call.action === 'eks:DescribeCluster' && request.region === region && call.resources[0].endsWith(`/${name}`);
    if (!ours || reply.status !== 200) return reply;
    const cluster = {
      ...JSON.parse(reply.body.toString()).cluster,
      endpoint: kube.server,
      certificateAuthority: { data: Buffer.from(kube.ca).toString('base64') },
      resourcesVpcConfig: { endpointPublicAccess: true, publicAccessCidrs: ['0.0.0.0/0'], ...network },
    };
    return { ...reply, body: JSON.stringify({ cluster }) };
  });
  return kube;
}
