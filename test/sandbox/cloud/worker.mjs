// One warm Lambda instance. The bundle runs unmodified; its clock, timers and output belong to the sandbox.
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { createRequire, syncBuiltinESMExports } from 'node:module';
import { dirname } from 'node:path';
import { performance } from 'node:perf_hooks';
import process from 'node:process';
import timers from 'node:timers';
import promises from 'node:timers/promises';
import { Script } from 'node:vm';
import { parentPort, workerData } from 'node:worker_threads';
import zlib from 'node:zlib';

const { clock, file, handler, caller, cachedData } = workerData;
const { AbortController, AbortSignal, DOMException, Headers, Response, URL } = globalThis;
const real = { ...timers, fetch: globalThis.fetch };
const now = () => clock[0];
const started = now();

globalThis.Date = new Proxy(Date, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
  get: (target, key) => (key === 'now' ? now : target[key]),
});
performance.now = () => now() - started;

const pending = new Set();

function simulatedTimeout(callback, ms, ...args) {
  const timer = {
    run: () => callback(...args),
    ref: () => timer,
    unref: () => timer,
    refresh() {
      timer.at = now() + Math.max(1, Math.ceil(ms || 0));
      pending.add(timer);
      return timer;
    },
  };
  return timer.refresh();
}

/** Whether Node itself called that function. One raw frame, since the SDK sets several timers a request. */
function calledByNode(callee) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames[0], stackTraceLimit: 1 });
  const trace = {};
  Error.captureStackTrace(trace, callee);
  const file = trace.stack?.getFileName();
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return file?.startsWith('node:internal');
}

// The timers with which fetch looks after its sockets stay real.
globalThis.setTimeout = (...args) =>
  (calledByNode(globalThis.setTimeout) ? real.setTimeout : simulatedTimeout)(...args);
globalThis.clearTimeout = (timer) => void (pending.delete(timer) || real.clearTimeout(timer));
promises.setTimeout = (ms, value, { signal } = {}) =>
  new Promise((resolve, reject) => {
    const abort = () => reject(new DOMException('The operation was aborted', 'AbortError'));
    if (signal?.aborted) return abort();
    signal?.addEventListener('abort', abort);
    simulatedTimeout(() => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    }, ms);
  });
AbortSignal.timeout = (ms) => {
  const controller = new AbortController();
  simulatedTimeout(() => controller.abort(new DOMException('The operation timed out', 'TimeoutError')), ms);
  return controller.signal;
};

/** Requests whose answer is on its way. Time does not skip ahead while there is one. */
const inFlight = new Set();
let requests = 0;

function begin(host) {
  if (host !== '127.0.0.1') throw new Error('The sandbox allows requests to 127.0.0.1 only');
  const id = `${caller}/${++requests}`;
  inFlight.add(id);
  return id;
}

for (const protocol of [http, https]) {
  const send = protocol.request;
  protocol.request = (target, ...rest) => {
    const id = begin(typeof target === 'string' ? new URL(target).hostname : (target.hostname ?? target.host));
    const request = send(target, ...rest).once('close', () => inFlight.delete(id));
    return request.setHeader('x-sandbox-request', id);
  };
}
globalThis.fetch = async (url, init = {}) => {
  const id = begin(new URL(url).hostname);
  try {
    const headers = new Headers(init.headers);
    headers.set('x-sandbox-request', id);
    const response = await real.fetch(url, { ...init, headers });
    return new Response(response.body && (await response.arrayBuffer()), response);
  } finally {
    inFlight.delete(id);
  }
};
// Node does not list zlib's work in the thread pool among its active resources.
const { gunzip } = zlib;
zlib.gunzip = (bytes, options, callback) => {
  inFlight.add(callback);
  gunzip(bytes, options, (...result) => (inFlight.delete(callback), callback(...result)));
};
syncBuiltinESMExports();

for (const stream of [process.stdout, process.stderr]) {
  stream.write = (text) => (parentPort.postMessage({ log: String(text) }), true);
}

let poll;
let running = false;

/** Fires the timers that are due, and tells the sandbox once there is nothing to do but wait. */
function watch() {
  let quiet = 0;
  real.clearInterval(poll);
  poll = real.setInterval(() => {
    const due = [...pending].filter((timer) => timer.at <= now()).sort((a, b) => a.at - b.at);
    for (const timer of due) if (pending.delete(timer)) timer.run();
    const busy =
      due.length > 0 ||
      inFlight.size > 0 ||
      process.getActiveResourcesInfo().some((kind) => /Req|Immediate/.test(kind));
    quiet = busy ? 0 : quiet + 1;
    if (quiet < 2) return;
    real.clearInterval(poll);
    parentPort.postMessage({ waitingUntil: Math.min(...[...pending].map((timer) => timer.at)) });
  }, 1);
}

let script, bundle;

/** Loads the bundle as `require` would, but from the code that an earlier instance compiled, if any has. */
function load() {
  // Cached code cannot use `import()`, so it is lent this module's.
  const source = readFileSync(file, 'utf8').replaceAll('import("node:', '__import("node:');
  script = new Script(`(function (exports, require, module, __filename, __dirname, __import) {${source}\n})`, {
    filename: file,
    cachedData,
  });
  const module = { exports: {} };
  script.runInThisContext()(module.exports, createRequire(file), module, file, dirname(file), (name) => import(name));
  return module.exports;
}

async function invoke({ event, context, deadline }) {
  let outcome;
  try {
    const run = (bundle ??= load())[handler];
    const result = await run(JSON.parse(event), { ...context, getRemainingTimeInMillis: () => deadline - now() });
    outcome = { result: JSON.stringify(result ?? null) };
  } catch (error) {
    outcome = { error: String(error?.message ?? error), errorType: error?.name };
    const fields = { errorType: error?.name, errorMessage: outcome.error, stack: error?.stack?.split('\n') };
    const columns = [new Date().toISOString(), context.awsRequestId, 'ERROR', 'Invoke Error ', JSON.stringify(fields)];
    parentPort.postMessage({ log: columns.join('\t') });
  }
  running = false;
  real.clearInterval(poll);
  parentPort.postMessage({ outcome });
}

parentPort.on('message', (message) => {
  if (message.exit) {
    // By now it holds every function that ran, and not only the top level.
    if (script && !cachedData) parentPort.postMessage({ compiled: script.createCachedData() });
    process.exit();
  }
  if (message.hung) return inFlight.delete(message.hung);
  running ||= Boolean(message.event);
  if (running) watch();
  if (message.event) void invoke(message);
});
