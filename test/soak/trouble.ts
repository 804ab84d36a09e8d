import { contentOf } from './channel';
import { watchScans } from './sight';
import { ACCOUNTS, REGIONS } from './world';

const FAILURE_RATE = 0.1;
const KILL_RATE = 0.05;

/** Where in the run each outage begins, as a fraction of it. Each lasts three days, or `share` of the run if that is more. */
const DENIED = { status: 403, code: 'AccessDeniedException' };
const OUTAGES = [
  { at: 0.1, service: 'eks', region: REGIONS[0] },
  { at: 0.1, action: 'teams:Post' },
  { at: 0.24, action: 'slack:Post' },
  { at: 0.38, service: 'ssm', region: REGIONS[1] },
  { at: 0.38, action: 'webhook:Post' },
  { at: 0.45, action: 'sns:Publish', bundle: 'slack-notifier' },
  { at: 0.62, service: 'sns' },
  { at: 0.62, service: 'organizations' },
  { at: 0.76, service: 'eks', region: REGIONS[2], ...DENIED },
  { at: 0.76, action: 'pagerduty:Post' },
  { at: 0.88, service: 'dynamodb' },
  // A missing role, a denial of the whole account, and a scanner that dies in one account.
  { at: 0.24, share: 0.04, action: 'sts:AssumeRole', account: ACCOUNTS[1], status: 403, code: 'AccessDenied' },
  { at: 0.24, share: 0.02, service: 'eks', account: ACCOUNTS[2], ...DENIED },
  { at: 0.5, share: 0.02, action: 'eks:DescribeCluster', account: ACCOUNTS[1], crash: true },
];
const FIELDS = ['service', 'region', 'action', 'bundle', 'account'];

const KILLS = {
  comparator: [{ after: 5 }, { before: 'dynamodb:PutItem' }, { after: 'dynamodb:PutItem' }, { after: 'sns:Publish' }],
  'account-scanner': [{ after: 4 }, { before: 's3:PutObject' }, { after: 's3:PutObject' }],
  'ami-release': [{ after: 3 }, { after: 'dynamodb:PutItem' }, { after: 'sns:Publish' }],
  'slack-notifier': [
    { after: 3 },
    { before: 'slack:Post' },
    { after: 'slack:Post' },
    { after: 7 },
    { after: 'teams:Post' },
    { after: 'webhook:Post' },
    { after: 'pagerduty:Post' },
    { after: 'sns:Publish' },
  ],
};

/** Makes calls fail and kills handlers. `day` is undefined while all is calm. */
export function makeTrouble(sandbox, expectation, { draw, days }) {
  const trouble = { day: undefined, failedCalls: 0, calls: 0, kills: 0, cutOff: [], startDay };
  const attempts = new Map();
  const watch = watchScans(sandbox, expectation);
  const unrecorded = new Map();
  let armed = [];

  function startDay(day) {
    trouble.kills += armed.filter(({ happened }) => happened).length;
    for (const kill of armed) kill.cancel();
    // A post that no record followed was cut off by a crash.
    trouble.cutOff.push(...unrecorded.values());
    unrecorded.clear();
    attempts.clear();
    trouble.day = day;
    armed = Object.entries(day === undefined ? {} : KILLS)
      .filter(([bundle]) => draw.happens(KILL_RATE, 'kill', bundle, day))
      .map(([bundle, moments]) => sandbox.kill(bundle, draw.pick(moments, 'moment', bundle, day)));
  }

  function faultFor(call, request, bundle) {
    const { day } = trouble;
    if (day === undefined) return undefined;
    trouble.calls++;
    const account =
      request.service === 'sts' ? call.resources[0].split(':')[4] : sandbox.organization.accountOf(request).id;
    const it = { ...request, action: call.action, bundle, account };
    const outage = OUTAGES.find(({ at, share = 0, ...target }) => {
      const into = day - Math.floor(at * days);
      return (
        into >= 0 &&
        into < Math.max(3, share * days) &&
        FIELDS.every((field) => (target[field] ?? it[field]) === it[field])
      );
    });
    // The key of a run's object is random.
    const key = [account, call.action, request.region, request.service === 's3' ? '' : call.resources].join();
    attempts.set(key, (attempts.get(key) ?? 0) + 1);
    const purpose = [day, key, attempts.get(key)];
    if (!outage && !draw.happens(FAILURE_RATE, 'fail', ...purpose)) return undefined;
    trouble.failedCalls++;
    if (outage) return { status: 503, code: 'ServiceUnavailable', ...outage };
    const faults = [
      { status: 500, code: 'InternalFailure' },
      // A throttled scan paces its calls one by one, which is slow to simulate, so AWS throttles on one day in five.
      ...(request.service === 'unsigned' || day % 5 === 0 ? [{ status: 429, code: 'ThrottlingException' }] : []),
    ];
    return draw.pick(request.service === 'unsigned' ? [...faults, { lostAnswer: true }] : faults, 'how', ...purpose);
  }

  /** Routes are served side by side, so a write that began before a post was answered is not that post's record. */
  function watchPosts(invocation, { action }, body, postBefore) {
    if (action.endsWith(':Post') || action === 'sns:Publish') unrecorded.set(invocation, contentOf(action, body));
    if (
      action === 'dynamodb:PutItem' &&
      JSON.parse(body).Item.pk.S.startsWith('delivery#') &&
      unrecorded.get(invocation) === postBefore
    )
      unrecorded.delete(invocation);
  }

  sandbox.server.hooks.push(async (call, request, next) => {
    const invocation = sandbox.lambda.runtime.invocationOf(request);
    if (!invocation) return next();
    const { bundle } = invocation.fn.attributes;
    const [fault, postBefore] = [faultFor(call, request, bundle), unrecorded.get(invocation)];
    if (fault?.lostAnswer) {
      if ((await next()).status < 300) trouble.cutOff.push(contentOf(call.action, request.body.toString()));
      return sandbox.hang(request);
    }
    if (fault?.crash) {
      trouble.kills++;
      await sandbox.lambda.runtime.kill(invocation);
    }
    const reply = fault ? call.fail(fault.status, fault.code, 'The soak made this call fail') : await next();
    if (bundle === 'slack-notifier' && reply.status < 300)
      watchPosts(invocation, call, request.body.toString(), postBefore);
    // A group that was deleted a moment ago is an answer, not a failure.
    watch(invocation, call, request, reply.status === 200 || (reply.status === 404 && request.service === 'eks'));
    return reply;
  });
  return trouble;
}
