const RESERVED = /^([^/]+\.)?(kubernetes|k8s)\.io\//;

/** The reserved labels that a kubelet may give its own node. */
const ALLOWED = [
  /^([^/]+\.)?(kubelet|node)\.kubernetes\.io\//,
  /^kubernetes\.io\/(hostname|os|arch)$/,
  /^beta\.kubernetes\.io\/(os|arch|instance-type)$/,
  /^(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$/,
];

/** The kubelet does not start with such a label, though EKS accepts some of them. */
export function isRefusedLabel(key: string): boolean {
  return RESERVED.test(key) && !ALLOWED.some((allowed) => allowed.test(key));
}
