/** The rules for `routes` and `slack`. Like the others, they read unvalidated input. */
import { entries, mapping, type Mapping } from './input';
import { badValue, nameOf, type Path, type Problem } from './problems';
import { DEFAULT_ROUTE, matchesEverything } from './routes';

/** Something that a route must name, by exactly one of these keys. */
interface Needed {
  readonly what: string;
  readonly keys: readonly string[];
}

const STORES = ['parameter', 'secret'];
const SLACK_WEBHOOK: Needed = { what: 'webhook', keys: ['webhookParameter', 'webhookSecret'] };
const WEBHOOK: Needed = { what: 'webhook', keys: STORES };
const NEEDS = new Map<unknown, readonly Needed[]>([
  ['slack', [WEBHOOK]],
  ['teams', [WEBHOOK]],
  ['pagerduty', [{ what: 'integration key', keys: STORES }]],
  ['webhook', [WEBHOOK, { what: 'signing secret', keys: ['signingParameter', 'signingSecret'] }]],
  ['email', [{ what: 'recipient', keys: ['address'] }]],
]);
const OF_SOME_TYPE = [...STORES, 'signingParameter', 'signingSecret', 'address', 'endpoint'];

function atMostOne(route: Mapping, path: Path, { what, keys }: Needed): Problem[] {
  const [first, second] = keys.filter((key) => route[key] !== undefined);
  if (first === undefined || second === undefined) return [];
  const held = what === 'webhook' ? 'URL' : what;
  const text = `${nameOf(path)} has both ${first} and ${second}. Keep the one that holds the ${held}.`;
  return [{ path: [...path, second], text }];
}

function exactlyOne(route: Mapping, path: Path, needs: readonly Needed[]): Problem[] {
  const missing = needs.filter(({ keys }) => keys.every((key) => route[key] === undefined));
  const text = missing.map(({ what, keys }) => `${nameOf(path)} has no ${what}. Add ${keys.join(' or ')}.`).join(' ');
  return [...needs.flatMap((needed) => atMostOne(route, path, needed)), ...(text ? [{ path, text }] : [])];
}

/** A PagerDuty key and a signing secret are valid names for a parameter or a secret, and a name goes into the template. */
function pastedKeys(route: Mapping, path: Path): Problem[] {
  const isKey = (value: unknown): boolean => /^\s*((?=.*\d)[a-z\d]{32}|whsec_\S{8,})\s*$/i.test(String(value));
  return OF_SOME_TYPE.filter((key) => isKey(route[key])).map((key) => ({
    path: [...path, key],
    text: `${nameOf([...path, key])} seems to hold a key, and not the name under which one is stored. Store it with \`aws ssm put-parameter --type SecureString --name /patchwatch/NAME --value KEY\`, and give that name as ${key.startsWith('signing') ? 'signingParameter' : 'parameter'}. If it was committed, replace it.`,
  }));
}

/** These come before any other problem with the same key, whose text would repeat the value. */
export function pastedRouteKeys(input: unknown): Problem[] {
  return entries(mapping(input).routes, ['routes']).flatMap(([route, path]) => pastedKeys(route, path));
}

function destination(route: Mapping, path: Path): Problem[] {
  const needs = NEEDS.get(route.type);
  if (!needs) return [];
  const own = [...needs.flatMap(({ keys }) => keys), ...(route.type === 'pagerduty' ? ['endpoint'] : [])];
  const foreign = OF_SOME_TYPE.filter((key) => route[key] !== undefined && !own.includes(key)).map((key) => ({
    path: [...path, key],
    text: `${nameOf([...path, key])} means nothing to a route of the type ${String(route.type)}. Leave it out.`,
  }));
  return [...exactlyOne(route, path, needs), ...foreign];
}

/** The last route of `routes` may be called `default`, if it takes the default webhook's place. */
function names(all: readonly [Mapping, Path][], rest: Mapping | undefined): Problem[] {
  return all.flatMap(([route, path], index) => {
    const name = [...path, 'name'];
    if (route.name === DEFAULT_ROUTE && route !== rest) {
      return badValue(name, route.name, 'That is reserved for the route that takes the rest: choose another.');
    }
    const isTaken = route.name !== undefined && all.slice(0, index).some(([earlier]) => earlier.name === route.name);
    return isTaken ? badValue(name, route.name, 'An earlier route has that name: give each its own.') : [];
  });
}

export function routeProblems(settings: Mapping): Problem[] {
  const slack = mapping(settings.slack);
  const own = entries(settings.routes, ['routes']);
  const ofSlack = entries(slack.routes, ['slack', 'routes']);
  const last = own.findIndex(([route]) => route.continue !== true && matchesEverything(mapping(route.match)));
  const [rest, restPath = []] = own[last] ?? [];
  const unreached = own.slice(last < 0 ? own.length : last + 1).map(([, path]) => ({
    path,
    text: `Nothing reaches ${nameOf(path)}, since ${nameOf(restPath)} has no match and takes the rest. Move that route to the end, or give it \`continue: true\`.`,
  }));
  return [
    ...own.flatMap(([route, path]) => destination(route, path)),
    ...unreached,
    ...atMostOne(slack, ['slack'], SLACK_WEBHOOK),
    ...ofSlack.flatMap(([route, path]) => exactlyOne(route, path, [SLACK_WEBHOOK])),
    ...names([...own, ...ofSlack], rest),
  ];
}
