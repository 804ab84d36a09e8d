/** The Pod Security Standards, as the API server's admission plugin checks them. */
import { count, flag, list, record, text, word, type Fields } from './fields';

/** One way in which a pod breaks a standard. `restricted` includes all of `baseline`. */
export interface Breach {
  readonly level: 'baseline' | 'restricted';
  readonly what: string;
  /** The first minor version of the standard that forbids it, and the first that allows it again. */
  readonly from: number;
  readonly until: number;
}

interface Subject {
  readonly annotations: Fields;
  readonly spec: Fields;
  readonly containers: readonly Fields[];
  /** The security contexts of the pod, and of each container. */
  readonly shared: Fields;
  readonly own: readonly Fields[];
}

const DEFAULT_CAPABILITIES = new Set(
  'AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT'.split(
    ' ',
  ),
);
const PLAIN_VOLUMES = new Set(
  'name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret'.split(' '),
);
const NEVER = Infinity;

/** These two give the minor version from which each value is allowed. */
const SELINUX_TYPES = new Map([
  ['', 0],
  ['container_t', 0],
  ['container_init_t', 0],
  ['container_kvm_t', 0],
  ['container_engine_t', 31],
]);
const SYSCTLS = new Map([
  ['kernel.shm_rmid_forced', 0],
  ['net.ipv4.ip_local_port_range', 0],
  ['net.ipv4.ip_unprivileged_port_start', 0],
  ['net.ipv4.ping_group_range', 0],
  ['net.ipv4.tcp_syncookies', 0],
  ['net.ipv4.ip_local_reserved_ports', 27],
  ['net.ipv4.tcp_fin_timeout', 29],
  ['net.ipv4.tcp_keepalive_intvl', 29],
  ['net.ipv4.tcp_keepalive_probes', 29],
  ['net.ipv4.tcp_keepalive_time', 29],
  ['net.ipv4.tcp_rmem', 32],
  ['net.ipv4.tcp_wmem', 32],
  ['net.ipv4.tcp_notsent_lowat', 37],
  ['net.ipv4.tcp_slow_start_after_idle', 37],
]);

function namesHost({ livenessProbe, readinessProbe, startupProbe, lifecycle }: Fields): boolean {
  const { postStart, preStop } = record(lifecycle);
  return [livenessProbe, readinessProbe, startupProbe, postStart, preStop].some((handler) => {
    const { httpGet, tcpSocket } = record(handler);
    return Boolean(record(httpGet ?? tcpSocket).host);
  });
}

function capabilities(context: Fields, change: 'add' | 'drop'): readonly string[] {
  return list(record(context.capabilities)[change], word);
}

function baseline({ annotations, spec, containers, shared, own }: Subject): Breach[] {
  const breaches: Breach[] = [];
  const add = (what: string, from = 0, until = NEVER): void => {
    if (until > from) breaches.push({ level: 'baseline', what, from, until });
  };
  for (const field of ['hostNetwork', 'hostPID', 'hostIPC']) if (flag(spec[field])) add(field);
  if (list(spec.volumes, record).some(({ hostPath }) => hostPath)) add('a hostPath volume');
  if (containers.some(({ ports }) => list(ports, record).some(({ hostPort }) => count(hostPort)))) add('a hostPort');
  if (containers.some(namesHost)) add('a host in a probe or hook', 34);
  for (const context of [shared, ...own]) {
    if (flag(context.privileged)) add('a privileged container');
    if (flag(record(context.windowsOptions).hostProcess)) add('hostProcess');
    for (const name of capabilities(context, 'add')) if (!DEFAULT_CAPABILITIES.has(name)) add(`capability ${name}`);
    if (record(context.appArmorProfile).type === 'Unconfined') add('AppArmor Unconfined');
    if (record(context.seccompProfile).type === 'Unconfined') add('seccomp Unconfined', 19);
    if (context.procMount === 'Unmasked') add('procMount Unmasked', 0, spec.hostUsers === false ? 35 : NEVER);
    const { type, user, role } = record(context.seLinuxOptions);
    if (type) add(`SELinux type ${word(type)}`, 0, SELINUX_TYPES.get(word(type)));
    if (word(user) || word(role)) add('an SELinux user or role');
  }
  for (const { name } of list(shared.sysctls, record)) add(`sysctl ${word(name)}`, 0, SYSCTLS.get(word(name)));
  for (const key in annotations) {
    if (!key.startsWith('container.apparmor.security.beta.kubernetes.io/')) continue;
    if (!/^$|^runtime\/default$|^localhost\//.test(word(annotations[key]))) add('AppArmor Unconfined');
  }
  return breaches;
}

/** A rule, and what lifts it: running on Windows, or in a user namespace. */
function rule(
  what: string,
  from: number,
  isBroken: (subject: Subject) => boolean,
  lifted?: 'windows' | 'users',
): (subject: Subject) => Breach | undefined {
  const always: Breach = { level: 'restricted', what, from, until: NEVER };
  return (subject) => {
    if (!isBroken(subject)) return undefined;
    if (lifted === 'windows' && record(subject.spec.os).name === 'windows') return { ...always, until: 25 };
    return lifted === 'users' && subject.spec.hostUsers === false ? { ...always, until: 35 } : always;
  };
}

const RESTRICTED = [
  rule('a volume type outside the allowed ones', 0, ({ spec }) =>
    list(spec.volumes, record).some((volume) => Object.keys(volume).some((key) => !PLAIN_VOLUMES.has(key))),
  ),
  rule(
    'no allowPrivilegeEscalation: false',
    8,
    ({ own }) => own.some((context) => text(context.allowPrivilegeEscalation) !== 'false'),
    'windows',
  ),
  rule(
    'no runAsNonRoot: true',
    0,
    ({ shared, own }) =>
      shared.runAsNonRoot === false || own.some((context) => !flag(context.runAsNonRoot ?? shared.runAsNonRoot)),
    'users',
  ),
  rule('runAsUser 0', 23, ({ shared, own }) => [shared, ...own].some(({ runAsUser }) => runAsUser === 0), 'users'),
  rule(
    'no seccompProfile',
    19,
    ({ shared, own }) => own.some((context) => !(context.seccompProfile ?? shared.seccompProfile)),
    'windows',
  ),
  rule(
    'capabilities other than NET_BIND_SERVICE not dropped',
    22,
    ({ own }) =>
      own.some(
        (context) =>
          !capabilities(context, 'drop').includes('ALL') ||
          capabilities(context, 'add').some((name) => name !== 'NET_BIND_SERVICE'),
      ),
    'windows',
  ),
  rule('procMount Unmasked', 35, ({ own }) => own.some(({ procMount }) => procMount === 'Unmasked')),
];

/** `containers` are the init containers and the others. A replacement has no ephemeral ones. */
export function breachesOf(spec: Fields, containers: readonly Fields[], annotations: Fields): Breach[] {
  const own = containers.map(({ securityContext }) => record(securityContext));
  const subject = { annotations, spec, containers, shared: record(spec.securityContext), own };
  const breaches = baseline(subject);
  for (const check of RESTRICTED) {
    const breach = check(subject);
    if (breach) breaches.push(breach);
  }
  return breaches;
}
