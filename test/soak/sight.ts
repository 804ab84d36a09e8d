/** Watches the wire, to tell the expectation what each recorded scan and each tick could see. */
export function watchScans(sandbox, expectation) {
  const invocations = new WeakMap();
  /** What failed in the step that stored each object of a run, by its ARN. */
  const stored = new Map();
  const recorded = new Set();

  /** A scan of several accounts has seen what the steps did whose objects it has read. */
  function scanned(invocation, { failed, fetched }) {
    const plan = fetched.get('plan');
    // The last step may be retried, with the same results.
    if (recorded.has(plan ?? invocation)) return;
    recorded.add(plan ?? invocation);
    const failures = plan ? fetched : new Map([[sandbox.account.id, [...failed.values()]]]);
    expectation.scanned(sandbox.now, failures, { unlisted: Boolean(plan?.length) });
  }

  return (invocation, call, request, succeeded) => {
    if (!invocations.has(invocation))
      invocations.set(invocation, { failed: new Map(), fetched: new Map(), seen: new Set() });
    const step = invocations.get(invocation);
    const [{ action }, [arn], body] = [call, call.resources, request.body.toString()];
    if (/^(eks|ssm|ec2|sts|organizations)$/.test(request.service)) {
      const key = [request.region, request.url, body].join();
      if (succeeded) step.failed.delete(key);
      else step.failed.set(key, { region: request.region, action, arn });
    }
    if (!succeeded) return;
    if (action === 'ssm:GetParameters') step.seen.add(request.region);
    if (action === 's3:PutObject') stored.set(arn, [...step.failed.values()]);
    if (action === 's3:GetObject') step.fetched.set(/(\w+)\.gz$/.exec(arn)?.[1], stored.get(arn));
    if (request.service !== 'dynamodb') return;
    const { Item, Key } = JSON.parse(body);
    if (Key?.pk.S === 'releases') expectation.looked(sandbox.now, [...step.seen]);
    if (Item?.pk.S === 'scan' && invocation.fn.attributes.bundle === 'comparator') scanned(invocation, step);
  };
}
