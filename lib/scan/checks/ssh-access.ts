import { templateId } from '../../model/fleet';
import { poolsOf, type Pool } from '../pools';
import { judgeEach, type Check, type Judgement } from './check';

function judge(pool: Pool): Judgement {
  const { remoteAccess, launchTemplate } = pool.group;
  if (remoteAccess) {
    const from = remoteAccess.open ? ', and no security group limits where SSH may come from' : '';
    const summary = `the nodes accept SSH key ${remoteAccess.key}${from}`;
    return { finding: { severity: 'info', summary, fix: { action: 'remove-remote-access' } } };
  }
  const read = launchTemplate && pool.region.templates?.get(templateId(launchTemplate));
  if (launchTemplate && !read?.ok && !pool.launch?.deleted)
    return { unchecked: read?.reason ?? 'the launch template was not read' };
  const key = read?.ok ? read.value.sshKey : pool.instances.find(({ sshKey }) => sshKey)?.sshKey;
  if (!key) return {};
  return {
    finding: { severity: 'info', summary: `the nodes accept SSH key ${key}`, fix: { action: 'remove-ssh-key' } },
  };
}

export const sshAccess: Check = {
  id: 'ssh-access',
  kind: 'access',
  needs: ['nodegroups', 'instances', 'templates'],
  docs: {
    finds: 'Nodes with an SSH key',
    severity: '`info`',
    details: `For a managed group, the check looks at \`remoteAccess\` and at the version of the launch template that the group
uses. Otherwise, or if that version is deleted, it looks at the instances' key pair. It cannot see a key that user data installs.`,
  },
  run: (fleet, context) => judgeEach(sshAccess, poolsOf(fleet), context, judge),
};
