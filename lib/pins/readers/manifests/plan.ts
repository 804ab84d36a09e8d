/** One Plan of the system-upgrade-controller. */
import type { Severity } from '../../../model/severity';
import type { Found, Site } from '../../found';
import { asText, field, isBlank, itemsOf, writtenAt, sliceOf, textOf, type Text, type Value } from '../../value';
import { tagOf, type Distribution } from '../../versions';

const ROLE = /^node-role\.kubernetes\.io\/(control-plane|master)$/;
const DURATION = /^(0|(\d*\.?\d+(ns|us|µs|ms|s|m|h))+)$/;

const DISTRIBUTIONS = [
  { kind: 'k3s-version', name: 'k3s', clue: /k3s-upgrade|[+-]k3s\d|update\.k3s\.io/ },
  { kind: 'rke2-version', name: 'rke2', clue: /rke2-upgrade|[+-]rke2r\d|update\.rke2\.io/ },
] as const;

/** A Plan that upgrades k3s or RKE2. */
export interface UpgradePlan {
  readonly distribution: (typeof DISTRIBUTIONS)[number];
  readonly site: Site;
  readonly name?: string;
  readonly role?: 'server' | 'agent';
  /** The version, or the channel's name. Absent when it cannot be resolved. */
  readonly target?: Text;
  /** The target is a pin, where `stable` is not. */
  readonly pinned: boolean;
  /** It only patches another, as in a Kustomize overlay, so what it lacks means nothing. */
  readonly partial: boolean;
  readonly prepares: boolean;
  /** The Plan that its prepare step waits for. */
  readonly waitsFor?: Text;
}

type Report = (check: string, severity: Severity, summary: string, fix: string, at?: Value) => void;

function checkDrain(drain: Value, report: Report): void {
  const timeout = asText(field(drain, 'timeout'));
  if (timeout && !DURATION.test(timeout.text)) {
    const { text, bare } = timeout;
    const seconds = Number(text) >= 1e9 ? Math.round(Number(text) / 1e9) : Number(text);
    const summary = bare
      ? `drain.timeout is a bare integer, which means nanoseconds: this is ${text}ns`
      : `drain.timeout "${text}" is not a duration`;
    const fix = `Write timeout: "${Number.isFinite(seconds) ? seconds : 120}s". A string needs system-upgrade-controller v0.16.3 or later.`;
    report('plan-timeout', seconds === Number(text) || !bare ? 'critical' : 'warning', summary, fix, timeout);
  }
  const daemonSets = field(drain, 'ignoreDaemonSets');
  if (textOf(daemonSets) === 'false') {
    const summary = 'ignoreDaemonSets is false, so the drain fails on any node that runs a DaemonSet';
    report('plan-daemonsets', 'warning', summary, 'Remove it: the default is true.', daemonSets);
  }
}

function roleOf(selector: Value, report: Report): UpgradePlan['role'] {
  const labels = field(selector, 'matchLabels');
  const terms = [
    ...(labels.type === 'map' ? [...labels.entries] : []).map(([key, value]) => ({ key, operator: 'In', at: value() })),
    ...itemsOf(field(selector, 'matchExpressions')).map((term) => ({
      key: textOf(field(term, 'key')) ?? '',
      operator: textOf(field(term, 'operator')),
      at: term,
    })),
  ].filter(({ key }) => ROLE.test(key));
  for (const { key, operator, at } of terms) {
    if (operator !== 'In' && operator !== 'NotIn') continue;
    const effect = operator === 'In' ? 'is left out' : 'is taken for an agent';
    const summary = `the selector matches ${key} by its value, so a server whose label has another value ${effect}`;
    const fix = `Use matchExpressions with operator: ${operator === 'In' ? 'Exists' : 'DoesNotExist'} and no values.`;
    report('plan-selector', 'warning', summary, fix, at);
  }
  if (terms.length === 0) return undefined;
  return terms.some(({ operator }) => operator === 'In' || operator === 'Exists') ? 'server' : 'agent';
}

/** An image's tag wins over `version`, and `version` over `channel`. */
function targetOf(
  found: Found,
  spec: Value,
  site: Site,
  kind: Distribution,
  host: string,
): Pick<UpgradePlan, 'target' | 'pinned'> {
  const [image, version, channel] = [
    asText(field(spec, 'upgrade', 'image')),
    field(spec, 'version'),
    field(spec, 'channel'),
  ];
  const tagAt = image?.text.search(/(?<=:)[^:/@]+$/) ?? -1;
  if (image && tagAt >= 0 && !image.text.includes('@')) {
    const tag = sliceOf(image, tagAt);
    if (tagOf(textOf(version) ?? '') === tag.text) found.pin(kind, version, site, { follows: tag });
    else {
      const summary = 'upgrade.image has a tag, which is installed whatever version says';
      found.pin(kind, version, site, { ineffective: { summary, fix: 'Remove the tag from the image.' } });
    }
    return { target: tag, pinned: true };
  }
  const chosen = isBlank(version) ? channel : version;
  const text = asText(chosen);
  if (!text && !isBlank(chosen)) found.unresolved(chosen, site, 'the version');
  if (!text || chosen === version) return { target: text, pinned: true };
  if (!/^https?:\/\//.test(text.text)) {
    const summary = `the controller fetches channel as a URL, so with "${text.text}" ${site.address} upgrades nothing`;
    const fix = `Set version, or write a full URL such as https://${host}/v1-release/channels/v1.35.`;
    found.finding(site, { check: 'pin-invalid', severity: 'critical', summary, fix, current: text.text }, text.at);
    return { pinned: false };
  }
  const name = sliceOf(text, text.text.lastIndexOf('/') + 1);
  return { target: name, pinned: /^v1\.\d+$/.test(name.text) };
}

/** Checks what can be checked of a Plan alone. Gives nothing for one that upgrades something else. */
export function readPlan(found: Found, spec: Value, site: Site, name: string | undefined): UpgradePlan | undefined {
  const report: Report = (check, severity, summary, fix, at) => {
    found.finding(site, { check, severity, summary, fix }, at && writtenAt(at));
  };
  checkDrain(field(spec, 'drain'), report);
  const image = field(spec, 'upgrade', 'image');
  const clues = [image, field(spec, 'version'), field(spec, 'channel')];
  const texts = clues.map((clue) => (clue.type === 'unknown' ? clue.id : textOf(clue))).join(' ');
  const distribution = DISTRIBUTIONS.find(({ clue }) => clue.test(texts));
  if (!distribution) return undefined;

  const partial = isBlank(image);
  const prepare = field(spec, 'prepare');
  const words = itemsOf(field(prepare, 'args'));
  const waitsFor = textOf(words[0] ?? prepare) === 'prepare' && words[1] ? asText(words[1]) : undefined;
  const named = /agent|worker/.test(name ?? '')
    ? 'agent'
    : /server|master|control/.test(name ?? '')
      ? 'server'
      : undefined;
  const role = roleOf(field(spec, 'nodeSelector'), report) ?? (waitsFor ? 'agent' : named);
  const { target, pinned } = targetOf(found, spec, site, distribution.kind, `update.${distribution.name}.io`);

  if (!partial && isBlank(field(spec, 'serviceAccountName'))) {
    const summary = `${site.address} has no serviceAccountName, so its Jobs run as default and may not cordon or drain`;
    report('plan-service-account', 'warning', summary, 'Set serviceAccountName: system-upgrade.');
  }
  if (!partial && role !== 'server' && isBlank(field(spec, 'drain'))) {
    const summary = `${site.address} restarts ${distribution.name} without draining the node`;
    report('plan-no-drain', 'info', summary, 'Add a drain, unless pods are meant to keep running through the restart.');
  }
  if (target && !pinned) {
    const summary = `${site.address} follows the ${target.text} channel, which moves to new minors unasked and can skip one`;
    report('pin-missing', 'info', summary, "Set version, or follow one minor's channel.", target);
  }
  return { distribution, site, name, role, target, pinned, partial, prepares: !isBlank(prepare), waitsFor };
}
