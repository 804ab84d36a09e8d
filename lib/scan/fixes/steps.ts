/** The order in which one cluster's fixes work. */
export const STEP = {
  /** What would make an update fail. */
  repair: 1,
  /** Before the next step, after which this would be a downgrade. */
  patchNodes: 2,
  upgradeNodes: 3,
  /** What the next Kubernetes version would break. */
  prepare: 4,
  controlPlane: 5,
  /** Add-ons, and nodes that had to wait for the control plane. */
  follow: 6,
} as const;
