import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import { outside, plans } from '../../pins/repo';
import { FEEDS_ON, loopbackEnv } from '../../sandbox/env';
import { CLI, folderWith } from '../run';

const { steps } = parse(readFileSync(join(__dirname, '../../../examples/pins-workflow.yaml'), 'utf8')).jobs.bump;
const scriptOf = (name) => steps.find((step) => step.name === name).run;

/** Logs its calls, and has a pull request once one was created. */
const GH = `#!/bin/sh
echo "$1 $2" >> "$RUNNER_TEMP/gh.log"
if [ "$2" = list ] && grep -q create "$RUNNER_TEMP/gh.log"; then echo 7; fi
`;

test('no expression is expanded inside a script', () => {
  expect(steps.filter(({ run }) => run?.includes('${{'))).toEqual([]);
});

test('the scripts open one pull request, then update it without pushing the same files again', async () => {
  const temp = folderWith({ 'bin/gh': GH, 'seed/plans.yaml': plans('v1.35.1+k3s1'), 'seed/broken.tf': '{' });
  writeFileSync(join(temp, 'seed/patchwatch.yaml'), JSON.stringify({ feeds: outside.feeds.urls }));
  chmodSync(join(temp, 'bin/gh'), 0o755);
  mkdirSync(join(temp, 'patchwatch'));
  symlinkSync(dirname(dirname(CLI)), join(temp, 'patchwatch/dist'));
  const env = {
    ...loopbackEnv(),
    ...FEEDS_ON,
    PATH: `${temp}/bin:${process.env.PATH}`,
    GIT_CONFIG_GLOBAL: '/dev/null',
    RUNNER_TEMP: temp,
    GITHUB_STEP_SUMMARY: `${temp}/summary`,
    GITHUB_REF_NAME: 'main',
    MINOR: 'false',
  };
  const bash = async (script, folder) =>
    (await promisify(execFile)('bash', ['-eo', 'pipefail', '-c', script], { cwd: join(temp, folder), env })).stdout;
  await bash(
    'git init -qb main; git add .; git -c user.name=a -c user.email=a@example.com commit -qm a; git clone -q --bare . ../origin',
    'seed',
  );

  const heads = [];
  for (const week of [1, 2]) {
    await bash(`git clone -q origin week${week}`, '.');
    await bash(scriptOf('Bump'), `week${week}`);
    await bash(
      `export GIT_COMMITTER_DATE=2026-07-0${week}T00:00:00Z\n${scriptOf('Open or update the pull request')}`,
      `week${week}`,
    );
    heads.push(await bash('git rev-parse patchwatch/pins', 'origin'));
  }
  expect(await bash('git show patchwatch/pins:plans.yaml', 'origin')).toBe(plans('v1.35.8+k3s1'));
  expect(heads[1]).toBe(heads[0]);
  expect(readFileSync(join(temp, 'gh.log'), 'utf8').match(/create|edit/g)).toEqual(['create', 'edit']);
  expect(readFileSync(join(temp, 'summary'), 'utf8')).toContain('## Bump 2 pinned versions');
});
