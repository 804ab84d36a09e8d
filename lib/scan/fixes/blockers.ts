/** The words for what lets a blocked update go through, and for the other fixes of a group whose template is deleted. */
import type { Fix, FixTarget } from '../../model/fix';
import type { Blocker } from '../../model/launch';
import { sentenceList, someOf } from '../../text/prose';
import { raiseQuotaCommand, removeLabelsCommand } from './commands';
import { describeBase, describeUbuntu, templateName } from './images';
import { withOwner } from './owners';
import type { FixText, Wording } from './wording';

const MOVE = 'move the workloads and their data, then delete this one';

function remedyOf(blocker: Blocker, replaced: boolean): string {
  switch (blocker.kind) {
    case 'template':
      return `A group cannot change templates, so create a new group with a new one, ${MOVE}.`;
    case 'template-version':
      return `Update the group to a version of ${blocker.id} that exists, after checking its settings. If EKS refuses that, create a new group.`;
    case 'label':
      return `Make pods select by another label, then ${replaced ? 'give the new group no' : 'remove the'} label ${sentenceList(blocker.keys)}.`;
    case 'addresses': {
      const subnets = someOf(blocker.zones.flatMap((zone) => zone.subnets));
      return `Free up addresses in ${subnets}, or ${replaced ? 'put the new group in' : 'move the workloads to a new group in'} subnets with room.`;
    }
    case 'quota': {
      const [{ code, used, atMost }] = blocker.quotas;
      return `Have the EC2 quota ${code} raised to at least ${used + atMost}.`;
    }
  }
}

/** `MINIMAL` would leave the pods of a lone node nowhere to run. */
const MINIMAL =
  "If the other nodes have room for the pods, you can instead set the group's update strategy to MINIMAL, which removes nodes before it adds any.";

export const unblockUpdate: Wording['unblock-update'] = ({ target, blockers, nodes = 0 }, style) => {
  const has = (kind: Blocker['kind']): boolean => blockers.some((blocker) => blocker.kind === kind);
  const minimal = (has('addresses') || has('quota')) && !has('template') && nodes > 1 ? [MINIMAL] : [];
  const only = blockers.length === 1 ? blockers[0] : undefined;
  if (only?.kind === 'label' && style === 'cli' && !target.owner) {
    const leadIn = 'If pods select nodes by such a label, make them use another first. Then';
    return { leadIn, command: removeLabelsCommand(target, only.keys) };
  }
  if (only?.kind === 'quota' && style === 'cli') {
    const [{ code, used, atMost }] = only.quotas;
    const instead = minimal.map((text) => withOwner(target, text));
    const leadIn = ['Raise the quota, and update once AWS has granted that.', ...instead, 'To ask for more,'].join(' ');
    return { leadIn, command: raiseQuotaCommand(target, code, used + atMost) };
  }
  const advice = [...blockers.map((blocker) => remedyOf(blocker, has('template'))), ...minimal].join(' ');
  return only?.kind === 'quota' && minimal.length === 0 ? advice : withOwner(target, advice);
};

/** What a new group must have, for the fixes that would otherwise go through the launch template. */
function newGroupFor(fix: Fix): string | undefined {
  switch (fix.action) {
    case 'update-release':
    case 'set-image':
      return `on ${fix.to}`;
    case 'set-ubuntu-image':
      return `on ${describeUbuntu(fix)}`;
    case 'rebuild-image':
      return `on a new build of your image${fix.base ? `, made from ${describeBase(fix.base)}` : ''}`;
    case 'upgrade-nodes':
      return `on Kubernetes ${fix.to}`;
    case 'leave-unsupported-version':
      return `on Kubernetes ${fix.to}${fix.afterControlPlane ? ' once the control plane is upgraded' : ''}`;
    case 'remove-ssh-key':
      return 'with Session Manager in place of the key';
    default:
      return undefined;
  }
}

const NAMES_VERSION: readonly Fix['action'][] = ['update-release', 'set-image', 'set-ubuntu-image', 'upgrade-nodes'];

/** No fix may rest on a launch template, or a version of one, that is deleted. */
export function aroundDeletedTemplate(fix: Fix, word: (fix: Fix) => FixText): FixText {
  const { deleted, template, owner } = fix.target;
  const newGroup = deleted === 'template' && newGroupFor(fix);
  if (newGroup) {
    const advice = `The group cannot be updated without ${templateName(fix.target)}. Create a new group ${newGroup}, ${MOVE}.`;
    return withOwner(fix.target, advice);
  }
  if (!deleted || !template || owner || !NAMES_VERSION.includes(fix.action)) return word(fix);
  const target: FixTarget = { ...fix.target, template: { ...template, version: 'VERSION' } };
  const text = word({ ...fix, target });
  if (typeof text === 'string') return text;
  const choose = `In place of VERSION, put a version of ${templateName(target)} that exists.`;
  return { ...text, leadIn: `${choose} ${text.leadIn ?? 'Then'}` };
}
