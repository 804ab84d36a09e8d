import { createServer, type IncomingHttpHeaders, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline, Readable } from 'node:stream';

/** One HTTP request. For AWS, the caller, region and service come from its signature. */
export interface Request {
  /** The signing name, such as `eks`; `unsigned` for Slack and for presigned URLs. */
  service: string;
  region: string;
  /** The access key id: `user` for a person, or the one that the sandbox gave a function. */
  caller: string;
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  /** A stream may be slow or endless, and one that fails cuts the connection. */
  body: string | Buffer | Readable;
}

/** A request that its service has understood and not yet run. */
export interface Call {
  /** The IAM action, such as `eks:DescribeNodegroup`. */
  action: string;
  /** The ARNs that IAM checks the action against, or `['*']`. */
  resources: string[];
  run(): Reply | Promise<Reply>;
  /** An error in this service's wire format. */
  fail(status: number, code: string, message: string): Reply;
}

export type Service = (request: Request) => Call;

/** Wraps every call: IAM, latency, throttling and faults are hooks. `next` runs the later hooks, then the call. */
export type Hook = (call: Call, request: Request, next: () => Promise<Reply>) => Reply | Promise<Reply>;

export interface Server {
  url: string;
  hooks: Hook[];
  /** Every call so far, refused ones too. */
  calls: { action: string; region: string; caller: string; resources: string[] }[];
  close(): Promise<void>;
}

/** A plain HTTP server on a loopback port. */
export async function listen(listener: RequestListener) {
  const server = createServer({ keepAliveTimeout: 600_000 }, listener);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    server,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/** Serves the given services, by signing name, on one loopback port. */
export async function serve(services: Record<string, Service>): Promise<Server> {
  const hooks: Hook[] = [];
  const calls: Server['calls'] = [];

  async function answer(request: Request): Promise<Reply> {
    const service = services[request.service];
    if (!service) throw new Error(`The sandbox has no ${request.service} service`);
    const call = service(request);
    calls.push({ action: call.action, region: request.region, caller: request.caller, resources: call.resources });
    const chain = [...hooks];
    const step = async (i: number): Promise<Reply> =>
      chain[i] ? chain[i](call, request, () => step(i + 1)) : call.run();
    return step(0);
  }

  const { url, close } = await listen((incoming, outgoing) => {
    const chunks: Buffer[] = [];
    incoming.on('data', (chunk) => chunks.push(chunk));
    incoming.on('end', async () => {
      const { method = 'GET', headers } = incoming;
      const scope = /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]+)\//.exec(headers.authorization ?? '');
      const [, caller = '', region = '', service = 'unsigned'] = scope ?? [];
      const url = new URL(incoming.url ?? '/', 'http://127.0.0.1');
      const reply = await answer({ service, region, caller, method, url, headers, body: Buffer.concat(chunks) }).catch(
        (error): Reply => {
          console.error('The sandbox itself failed:', error);
          return { status: 501, body: String(error) };
        },
      );
      // Against a simulated clock, the real date would make the SDK retry every error as clock skew.
      outgoing.sendDate = false;
      outgoing.writeHead(reply.status, reply.headers);
      if (reply.body instanceof Readable) pipeline(reply.body, outgoing, () => {});
      else outgoing.end(reply.body);
    });
  });
  return { url, hooks, calls, close };
}
