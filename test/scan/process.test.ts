import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { loopbackEnv } from '../sandbox/env';

const SCRIPT = `
  const { withDefaults } = require('./lib/config/config');
  require('./lib/scan')
    .scan({ config: withDefaults(), regions: ['eu-west-1', 'us-east-1'], now: new Date() })
    .catch((error) => console.log(error.name, error.message));`;

// In a process of its own: under jest the SDK cannot load its credential chain, and loses a socket error's code.
test.each([
  [
    'missing credentials',
    { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined },
    /^UserError Cannot scan: no AWS credentials were found\. Sign in .*\n$/,
  ],
  ['an endpoint that is down', {}, /^UserError .* could not reach AWS \(ECONNREFUSED\)\. Check the network.*\n$/],
])('a scan with %s ends in one clear error', async (_, env, message) => {
  const options = { env: { ...loopbackEnv(), ...env }, cwd: join(__dirname, '../..') };
  const { stdout } = await promisify(execFile)(process.execPath, ['--require', 'tsx/cjs', '-e', SCRIPT], options);
  expect(stdout).toMatch(message);
});
