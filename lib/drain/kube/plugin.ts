/**
 * Runs a kubeconfig's credential plugin as kubectl does. The Kubernetes client would hide what the plugin asks and
 * never answer it, so that a prompt for a code would hang in silence.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text as textOf } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { list, record, time, word, type Fields } from './fields';
import type { KubeContext } from './kubeconfig';

export interface Credential {
  /** As a kubeconfig's user would spell it. */
  readonly user: Fields;
  readonly expires: number;
}

function parse(command: string, output: string): Credential {
  try {
    const status = record(record(JSON.parse(output)).status);
    const [token, cert, key] = [status.token, status.clientCertificateData, status.clientKeyData].map(word);
    const user = {
      ...(token && { token }),
      ...(cert && key && { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) }),
    };
    if (Object.keys(user).length > 0) return { user, expires: time(status.expirationTimestamp) ?? Infinity };
  } catch {
    // The parser's message would quote the output, and with it a token.
  }
  throw new Error(`${command} did not print an ExecCredential with a token or a certificate.`);
}

export async function runPlugin({ server, cluster, user }: KubeContext, signal: AbortSignal): Promise<Credential> {
  const exec = record(user.exec);
  const command = word(exec.command);
  if (!command) throw new Error('its exec section names no command.');
  const interactive = exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) {
    throw new Error(`${command} needs a terminal (interactiveMode: Always). Run this in one.`);
  }
  const about = { server, 'certificate-authority-data': cluster['certificate-authority-data'] };
  const spec = { interactive, cluster: exec.provideClusterInfo ? about : undefined };
  const child = spawn(command, list(exec.args, word), {
    signal,
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    env: {
      ...process.env,
      ...Object.fromEntries(list(exec.env, record).map(({ name, value }) => [word(name), word(value)])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec }),
    },
  });
  const [output] = await Promise.all([textOf(child.stdout), once(child, 'close')]).catch((cause: unknown) => {
    child.stdout.destroy();
    const hint = word(exec.installHint) || 'Install it, or put it on PATH.';
    throw new Error(`${command} cannot be run (${word((cause as NodeJS.ErrnoException).code)}). ${hint}`, { cause });
  });
  if (child.exitCode === 0) return parse(command, output);
  const ending = child.signalCode ?? `exit code ${word(child.exitCode)}`;
  throw new Error(`${command} failed with ${ending}. Sign in again, and check that kubectl works with this context.`);
}
