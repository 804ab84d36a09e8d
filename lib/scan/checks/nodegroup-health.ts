import { STEP } from '../fixes/steps';
import { FLAPS, judgeHealth } from '../issues';
import { managedPoolsOf } from '../pools';
import { judgeEach, type Check } from './check';

export const nodegroupHealth: Check = {
  id: 'nodegroup-health',
  kind: 'health',
  needs: ['nodegroups'],
  flapping: true,
  step: STEP.repair,
  docs: {
    finds: 'A managed node group with health issues, or a failed or degraded status',
    severity: '`warning`',
    details: `The finding gives each issue's code, message and resources. A group that is only being created, updated or
deleted is healthy. ${FLAPS}`,
  },
  run: (fleet, context) =>
    judgeEach(nodegroupHealth, managedPoolsOf(fleet), context, (pool) =>
      judgeHealth(pool.group, { action: 'mend-nodegroup' }),
    ),
};
