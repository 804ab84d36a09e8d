import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findOrInstall } from './programs';

const WORKFLOW = readFileSync(join(__dirname, '../../examples/pins-workflow.yaml'), 'utf8');

function lint(input: string) {
  const shellcheck = findOrInstall('shellcheck', ['shellcheck']);
  const { status, stdout } = spawnSync(findOrInstall('actionlint', ['actionlint']), ['-shellcheck', shellcheck, '-'], {
    input,
    encoding: 'utf8',
  });
  return { status, stdout };
}

test('the example workflow is clean under actionlint and shellcheck', () => {
  expect(lint(WORKFLOW)).toEqual({ status: 0, stdout: '' });
});

test.each(['examples/apply-workflow.yaml', '.github/workflows/ci.yml'])('so is %s', (file) => {
  expect(lint(readFileSync(join(__dirname, '../..', file), 'utf8'))).toEqual({
    status: 0,
    stdout: '',
  });
});

test('the example is as clean with the AWS step switched on', () => {
  expect(lint(WORKFLOW.replace(/# (id-token|- uses| {2})/g, '$1'))).toEqual({ status: 0, stdout: '' });
});

test('the linters do look at its scripts and inputs', () => {
  const { stdout } = lint(
    WORKFLOW.replace('cd "$RUNNER_TEMP/patchwatch"', 'cd $RUNNER_TEMP').replace('inputs.minor', 'inputs.major'),
  );
  expect(stdout).toMatch(/SC2086/);
  expect(stdout).toMatch(/"major" is not defined/);
});
