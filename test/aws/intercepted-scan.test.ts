import { sampleAccount } from '../sandbox/account';
import { intercept, PROXY_PAGE } from '../sandbox/account/faults';
import { start } from '../scan/harness';

test.each([
  ['*', 200, PROXY_PAGE],
  ['ec2:*', 200, PROXY_PAGE],
  ['ec2:DescribeInstances', 200, ''],
  ['eks:ListClusters', 200, '{}'],
  ['eks:DescribeCluster', 404, PROXY_PAGE],
  ['ssm:*', 403, PROXY_PAGE],
])('a scan whose %s gets a %d from a proxy says so, and blames no grant', async (action, status, body) => {
  const { server, scan } = await start(sampleAccount());
  server.hooks.push(intercept(body, status, { action }));
  const reasons = (await scan({ checks: ['ami-behind'] })).unchecked.map(({ reason }) => reason);
  expect(reasons).not.toEqual([]);
  for (const reason of reasons) expect(reason).toMatch(/not AWS's \(HTTP \d+\); check for a proxy/);
});
