import { templateId } from '../../model/fleet';
import { advice, consoleLink, replaceNodes, templateName } from '../fixes/wording';
import { poolsOf, type Pool } from '../pools';
import { judgeEach, type Check, type Judgement } from './check';

const INSTEAD = 'Set up Session Manager first, to keep a way in.';

function found(pool: Pool, summary: string, fix: string): Judgement {
  return { finding: { severity: 'info', summary, ...advice(`${INSTEAD} ${fix}`), links: [consoleLink(pool)] } };
}

function judge(pool: Pool): Judgement {
  const { remoteAccess, launchTemplate } = pool.group;
  if (remoteAccess) {
    const from = remoteAccess.open ? ', and no security group limits where SSH may come from' : '';
    return found(
      pool,
      `the nodes accept SSH key ${remoteAccess.key}${from}`,
      'Remote access cannot be changed: create a group without it, move the workloads and their data, then delete this one.',
    );
  }
  const read = launchTemplate && pool.region.templateKeys?.get(templateId(launchTemplate));
  if (launchTemplate && !read?.ok) return { unchecked: read?.reason ?? 'the launch template was not read' };
  const key = read?.ok ? read.value : pool.instances?.sshKey;
  if (!key) return {};
  const fix = `Make a version of ${templateName(pool)} without the key. ${replaceNodes(pool)}`;
  return found(pool, `the nodes accept SSH key ${key}`, fix);
}

export const sshAccess: Check = {
  id: 'ssh-access',
  needs: ['nodegroups', 'instances', 'templates'],
  docs: {
    finds: 'Nodes with an SSH key',
    severity: '`info`',
    details: `For a managed group the key is in \`remoteAccess\`, or in the version of the launch template that the group uses.
For other nodes it is the instances' key pair. A key that user data installs is not seen.`,
  },
  run: (fleet, context) => judgeEach(sshAccess, poolsOf(fleet), context, judge),
};
