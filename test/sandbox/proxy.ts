import { request as forward } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { listen } from './server';

export const PROXY_PASSWORD = 'hunter/2@';
const CREDENTIALS = `Basic ${Buffer.from(`me:${PROXY_PASSWORD}`).toString('base64')}`;

/** A proxy that wants a password, and leads only to 127.0.0.1. It forwards plain HTTP, and opens tunnels. */
export async function startProxy() {
  const seen = { requests: [] as string[], tunnels: 0 };
  const admits = ({ headers }, target: string) =>
    headers['proxy-authorization'] === CREDENTIALS && /^http:\/\/127\.0\.0\.1:\d+(\/|$)/.test(target);

  const { server, url, close } = await listen((request, response) => {
    const { url = '', method, headers } = request;
    if (!admits(request, url)) return void response.writeHead(407).end('<html>Who are you?</html>');
    seen.requests.push(url);
    const onward = forward(url, { method, headers }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode!, reply.headers));
    });
    request.pipe(onward.on('error', () => response.destroy()));
  });
  server.on('connect', (request, client) => {
    client.on('error', () => {});
    if (!admits(request, `http://${request.url}`)) return void client.end('HTTP/1.1 407 Who are you?\r\n\r\n');
    seen.tunnels++;
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(client, connect(Number(request.url!.split(':')[1]), '127.0.0.1'), client, () => {});
  });
  return Object.assign(seen, { url: url.replace('//', `//me:${encodeURIComponent(PROXY_PASSWORD)}@`), close });
}
