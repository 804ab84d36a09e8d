/** Advice for a resource that another tool owns, where a direct change would be undone or leave that tool's record stale. */
import type { FixTarget } from '../../model/fix';
import type { Owner } from '../../model/fleet';

export const TOOLS = { cloudformation: 'CloudFormation', 'cluster-api': 'Cluster API', eksctl: 'eksctl' };

/** What to do in each tool, as a clause. A tool that is left out needs no advice of its own. */
type Changes = Partial<Record<Owner['tool'], string>>;

export function throughOwner({ owner }: FixTarget, changes: Changes): string | undefined {
  const change = owner && changes[owner.tool];
  if (!owner || change === undefined) return undefined;
  switch (owner.tool) {
    case 'cloudformation':
      return `The CloudFormation stack ${owner.stack} owns it, and a direct change would leave that stale. In the stack's template, ${change}, and update the stack.`;
    case 'cluster-api':
      return `Cluster API owns it, and may undo a direct change. In the management cluster, ${change}.`;
    case 'eksctl':
      return `eksctl owns it, so ${change}.`;
  }
}

/** Adds where to make the change, to advice that holds for any owner. */
export function withOwner({ owner }: FixTarget, advice: string): string {
  if (!owner) return advice;
  const where = owner.tool === 'cloudformation' ? `the CloudFormation stack ${owner.stack}` : TOOLS[owner.tool];
  return `${advice} Make the change through ${where}, which owns the group.`;
}
