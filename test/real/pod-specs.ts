/** Pods that each differ in one way from a pod that meets the `restricted` Pod Security Standard. */

const POD = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
const CONTAINER = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };

const container = (securityContext: object = {}, fields: object = {}) => ({
  name: 'main',
  image: 'example',
  securityContext: { ...CONTAINER, ...securityContext },
  ...fields,
});
const own = (securityContext: object, fields?: object) => ({ containers: [container(securityContext, fields)] });
const shared = (securityContext: object) => ({ securityContext: { ...POD, ...securityContext } });
const mounted = (source: object) => ({ volumes: [{ name: 'data', ...source }] });
const escalating = { allowPrivilegeEscalation: true };

const EITHER = [
  { runAsUser: 0 },
  { runAsNonRoot: false },
  { seccompProfile: { type: 'Unconfined' } },
  { seccompProfile: { type: 'Localhost', localhostProfile: 'mine' } },
  { appArmorProfile: { type: 'Unconfined' } },
  ...[{ type: 'spc_t' }, { type: 'container_engine_t' }, { role: 'sysadm_r' }, { level: 's0' }].map(
    (seLinuxOptions) => ({ seLinuxOptions }),
  ),
];
const SYSCTLS = ['tcp_syncookies', 'ip_local_reserved_ports', 'tcp_keepalive_time', 'tcp_rmem', 'tcp_notsent_lowat'];

export const POD_SPECS = [
  {},
  ...['hostNetwork', 'hostPID', 'hostIPC'].map((field) => ({ [field]: true })),
  ...EITHER.flatMap((securityContext) => [own(securityContext), shared(securityContext)]),
  ...SYSCTLS.map((name) => shared({ sysctls: [{ name: `net.ipv4.${name}`, value: '1' }] })),
  ...['NET_BIND_SERVICE', 'CHOWN', 'NET_RAW'].map((name) => own({ capabilities: { drop: ['ALL'], add: [name] } })),
  own({ capabilities: { drop: ['all'] } }),
  own(escalating),
  own({ ...escalating, privileged: true }),
  own({}, { ports: [{ containerPort: 80, hostPort: 80 }] }),
  own({}, { livenessProbe: { tcpSocket: { host: 'localhost', port: 80 } } }),
  { initContainers: [container(escalating, { name: 'init' })] },
  { securityContext: {} },
  { securityContext: {}, ...own(POD) },
  { ...shared({ runAsNonRoot: false }), ...own(POD) },
  { hostUsers: false, ...shared({ runAsUser: 0 }) },
  { hostUsers: false, ...own({ procMount: 'Unmasked' }) },
  {
    os: { name: 'windows' },
    securityContext: { runAsNonRoot: true },
    containers: [{ name: 'main', image: 'example' }],
  },
  mounted({ hostPath: { path: '/data' } }),
  mounted({ nfs: { server: 'localhost', path: '/data' } }),
  mounted({ emptyDir: {} }),
].map((change) => ({ change, spec: { ...shared({}), ...own({}), ...change } }));
