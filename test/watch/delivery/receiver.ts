import { withDefaults } from '../../../lib/config/config';
import { parseQueuedMessage } from '../../../lib/watch/delivery/queued-message';
import { listen } from '../../sandbox/server';
import { testAlert as sample } from './samples';

export const testAlert = { ...sample, id: 'a1', createdAt: '2026-07-20T12:00:00.000Z' };

function memoryTable() {
  const items = new Map();
  return {
    read: async (key) => items.get(key),
    write: async (key, value) => items.set(key, { value, revision: {} }).get(key).revision,
  };
}

/** A server that answers as `reply` says and echoes its own address, with a way to send to it through a destination. */
export async function receiver(destination, signing = '') {
  const requests = [];
  const reply = { status: 202, headers: {} };
  const { url, close } = await listen(async (request, response) => {
    requests.push({ headers: request.headers, body: Buffer.concat(await request.toArray()).toString() });
    response.writeHead(reply.status, reply.headers).end(`Cannot POST ${request.url}`);
  });
  const turn = { target: `${url}/hook?sig=s3cret`, signing, table: memoryTable(), timeLeft: () => 1 };
  const send = (message) => {
    const body = typeof message === 'string' ? message : JSON.stringify(message);
    return destination.prepare(parseQueuedMessage(body), { name: 'team' }, withDefaults())(turn);
  };
  return { requests, reply, send, close };
}
