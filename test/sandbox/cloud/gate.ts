import type { Organization } from '../account';
import type { Hook } from '../server';
import { AwsError } from '../wire';
import type { Context, Iam } from './iam';
import type { Invocation, Runtime } from './runtime';
import type { Cloud } from './state';

/** A call of an invocation: its number, counted from 1, or the first with this action, such as `sns:Publish`. */
export type Moment = { before: number | string } | { after: number | string };

export interface Interruption {
  bundle: string;
  moment: Moment;
  run(invocation: Invocation): Promise<unknown>;
  happened: boolean;
}

/** The first hook: every call of a function passes its role's policies, and any interruption that a test has set. */
export function gate(
  cloud: Cloud,
  iam: Iam,
  runtime: Runtime,
  interruptions: Set<Interruption>,
  organization: Organization,
): Hook {
  async function interrupt(invocation: Invocation, when: 'before' | 'after', call: (number | string)[]) {
    const due = [...interruptions].find(
      ({ bundle, moment }) => bundle === invocation.fn.attributes.bundle && call.includes(Reflect.get(moment, when)),
    );
    if (!due) return;
    interruptions.delete(due);
    due.happened = true;
    invocation.held++;
    runtime.passTime();
    await due.run(invocation).finally(() => invocation.held--);
  }

  return async (call, request, next) => {
    // Calls take a moment, so that what happens later has a later time.
    cloud.now++;
    if (!request.headers['x-sandbox-request']) return next();
    const invocation = runtime.invocationOf(request);
    if (!invocation) return call.fail(500, 'InternalFailure', 'The invocation has ended');
    const name = [invocation.calls.push(call.action), call.action];
    await interrupt(invocation, 'before', name);
    if (cloud.now >= invocation.deadline) await runtime.kill(invocation, 'Task timed out');
    if (runtime.invocationOf(request) !== invocation)
      return call.fail(500, 'InternalFailure', 'The invocation has ended');
    try {
      // A member's role is no part of this deployment.
      const assumed = organization.sessions.has(request.caller);
      const open = assumed || request.service === 'unsigned' || call.action === 'sts:GetCallerIdentity';
      const context = { 'aws:RequestedRegion': request.region, ...(call as { context?: Context }).context };
      for (const arn of open ? [] : call.resources) iam.require(invocation.fn.props.Role, call.action, arn, context);
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      const code = { ec2: 'UnauthorizedOperation', sns: 'AuthorizationError' }[request.service];
      return call.fail(403, code ?? error.code, error.message);
    }
    const reply = await next();
    await interrupt(invocation, 'after', name);
    return reply;
  };
}
