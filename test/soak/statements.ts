/** What a reader learns from each kind of message: `what` is said of a `subject`, or of one that is only counted. */
import { ACCOUNTS, EVERY, gapId, groupId } from './world';

const GROUP_LINES = [
  [/^✅.* · patched/u, 'patched'],
  [/no longer overdue/, 'cleared'],
  [/removed: gone/, 'removed'],
  [/^🔴.*no more patches/u, 'end-of-life'],
  [/^🔴/u, 'critical'],
  [/^🟠/u, 'warning'],
];
const GAP_LINE = /^(?:❔ Coverage lost:|❔ Not checked:|(✅) Checked again:) (.*)/u;
const REGION = /\b[a-z]+-[a-z]+-\d\b/g;

const accountsIn = (text) => [...new Set(text.match(/\b\d{12}\b/g) ?? [ACCOUNTS[0]])];
const unnamedIn = (text) => Array.from({ length: Number(/ and (\d+) more$/.exec(text)?.[1] ?? 0) });

/** Only gaps of a whole region or more. */
function gapsIn(text) {
  const [places, regions] = text.split(' · ');
  if (places.startsWith('the list of')) return [gapId(EVERY, EVERY)];
  if (places.startsWith('the account')) return accountsIn(places).map((account) => gapId(account, EVERY));
  if (/\bc\d\d\b/.test(places)) return [];
  const named = (places.startsWith('every cluster') ? regions : places).match(REGION) ?? [];
  return named.flatMap((region) => accountsIn(places).map((account) => gapId(account, region)));
}

function inLine(line) {
  const gap = GAP_LINE.exec(line);
  if (gap) return gapsIn(gap[2]).map((subject) => ({ subject, what: gap[1] ? 'regained' : 'lost' }));
  const what = GROUP_LINES.find(([pattern]) => pattern.test(line))?.[1];
  if (!what) return [];
  const [places] = line.split(' · ');
  const named = places
    .split(';')
    .flatMap((part) =>
      [...part.matchAll(/\b(c\d\d) \/ (\w+)/g)].map(([, ...names]) => groupId(accountsIn(part)[0], ...names)),
    );
  return [...named, ...unnamedIn(places)].map((subject) => ({ subject, what }));
}

/** Slack, Teams and e-mail have the same words. */
function inText({ text, at }) {
  const [headline, ...lines] = text.split('\n');
  const release = /New EKS node image: (.*?) v?([\d.]+)\*/.exec(headline);
  if (release) return [{ subject: `${release[1]} ${release[2]}`, what: 'released', at, undated: true }];
  const made = /(\S+) (\d\d:\d\d) UTC/.exec(lines.findLast((line) => line.startsWith('Checked')) ?? '');
  if (!made) return [];
  const stamp = { at: new Date(`${made[1]}T${made[2]}Z`), digest: /First scan|Weekly digest/.test(headline) };
  return lines.flatMap((line) => inLine(line.replaceAll('*', ''))).map((said) => ({ ...said, ...stamp }));
}

function inAlert({ kind, createdAt, items = [], coverage }) {
  const findings = items
    .flatMap((item) => item.findings)
    .filter(({ severity }) => severity !== 'info')
    .map(({ account, cluster, resource, change, check, severity }) => {
      const level = check === 'ami-end-of-life' && severity === 'critical' ? 'end-of-life' : severity;
      const what = ['opened', 'escalated', 'open'].includes(change) ? level : change;
      return { subject: groupId(account, cluster, resource.split('/')[1]), what };
    });
  const gaps = (coverage?.items ?? []).flatMap(({ change, unchecked }) =>
    unchecked
      .filter(({ cluster }) => cluster === undefined)
      .map(({ account, region }) => ({ subject: gapId(account, region), what: change === 'open' ? 'lost' : change })),
  );
  return [...findings, ...gaps].map((said) => ({ ...said, at: new Date(createdAt), digest: kind === 'digest' }));
}

export function statementsIn(message) {
  return (message.alert ? inAlert(message.alert) : inText(message)).map((said) => ({ ...said, route: message.route }));
}
