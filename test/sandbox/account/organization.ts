import type { Call, Request, Service } from '../server';
import { AwsError, jsonCall, jsonInput, queryCall, queryInput } from '../wire';
import { Account } from './model';
import { pageOf } from './paging';
import { accountServices } from './services';

export interface Member {
  account: Account;
  name: string;
  /** Leave it undefined, and set `status`, for a reply of the older kind. */
  state?: string;
  status?: string;
  /** Whether ListAccounts has it. */
  listed: boolean;
  /** The role that can be assumed, after its path. Undefined when it is missing. */
  role?: string;
  /** Its trust policy. */
  trusts: (request: Request) => boolean;
  /** Regions in which it has deactivated STS. */
  stsOff: string[];
  /** How long its credentials last, in milliseconds, when that is less than was asked for. */
  lifetime?: number;
}

/** What one AssumeRole gave out. */
export interface RoleSession {
  account: Account;
  roleArn: string;
  name: string;
  /** The access key id that asked for it, and where. */
  assumedBy: string;
  region: string;
  token: string;
  expiresAt: number;
}

const EXPIRED: Record<string, [number, string]> = { ec2: [400, 'RequestExpired'], sts: [403, 'ExpiredToken'] };
const OPT_IN = /^(af-|il-|me-|mx-|ap-east|ap-south-2|ap-southeast-[3-9]|ca-west|eu-south|eu-central-2)/;

/** Several accounts behind one server. A call belongs to `home`, unless it is signed with what AssumeRole gave out. */
export class Organization {
  readonly members = new Map<string, Member>();
  /** By access key id, which is a request's `caller`. */
  readonly sessions = new Map<string, RoleSession>();
  listing: 'allowed' | 'denied' | 'not-in-use' | 'throttled' = 'allowed';
  /** Puts an empty page before each page of accounts. */
  emptyPages = false;
  /** In a deployed sandbox, set this to its clock. */
  now = () => Date.now();

  constructor(readonly home: Account) {
    this.join(home, { name: 'home', role: undefined });
  }

  private join(account: Account, fields: Partial<Member>) {
    const usual = { name: `account-${account.id}`, state: 'ACTIVE', listed: true, role: 'PatchWatchRead' };
    this.members.set(account.id, { account, ...usual, trusts: () => true, stsOff: [], ...fields });
    return account;
  }

  /** Adds an empty account. It sees what `home` has published, so it costs next to nothing. */
  add(id: string, fields: Partial<Omit<Member, 'account'>> = {}) {
    return this.join(new Account(id, this.home), fields);
  }

  member(id: string) {
    return this.members.get(id)!;
  }

  /** The account in which a request, or an entry of `server.calls`, acts. */
  accountOf({ caller }: Pick<Request, 'caller'>) {
    return this.sessions.get(caller)?.account ?? this.home;
  }

  /** For a fault: `deny(organization.within(id, { action: 'eks:*' }))`. */
  within<T extends object>(id: string, target?: T) {
    return { ...target, when: (_call: Call, request: Request) => this.accountOf(request).id === id };
  }

  /** In place of `accountServices`. */
  services(): Record<string, Service> {
    const own = accountServices((request) => this.accountOf(request));
    const all: Record<string, Service> = {
      ...own,
      sts: (request) => (queryInput(request).operation === 'AssumeRole' ? this.assumeRole(request) : own.sts(request)),
      organizations: (request) => this.listAccounts(request),
    };
    return Object.fromEntries(Object.entries(all).map(([name, service]) => [name, this.checkingTokens(service)]));
  }

  private checkingTokens(service: Service): Service {
    return (request) => {
      const call = service(request);
      const session = this.sessions.get(request.caller);
      if (!session) return call;
      const run = () => {
        if (request.headers['x-amz-security-token'] !== session.token)
          return call.fail(403, 'UnrecognizedClientException', 'The security token included in the request is invalid');
        if (this.now() < session.expiresAt) return call.run();
        const [status, code] = EXPIRED[request.service] ?? [403, 'ExpiredTokenException'];
        return call.fail(status, code, 'The security token included in the request is expired');
      };
      return { ...call, run };
    };
  }

  private assumeRole(request: Request): Call {
    const { input } = queryInput(request);
    const { region, caller } = request;
    const [roleArn, name] = [input.get('RoleArn') ?? '', input.get('RoleSessionName') ?? ''];
    const seconds = Number(input.get('DurationSeconds') ?? 3600);
    const partition = region.startsWith('cn-') ? 'aws-cn' : region.startsWith('us-gov-') ? 'aws-us-gov' : 'aws';
    return queryCall('sts:AssumeRole', [roleArn], () => {
      if (this.home.regions.get(region)?.enabled === false)
        throw new AwsError(403, 'InvalidClientTokenId', 'The security token included in the request is invalid');
      if (!/^[\w+=,.@-]{2,64}$/.test(name) || seconds < 900 || seconds > 3600)
        throw new AwsError(400, 'ValidationError', 'The session name or the duration is not valid');
      const member = this.members.get(roleArn.split(':')[4]);
      const exists = member?.role && roleArn === `arn:${partition}:iam::${member.account.id}:role/${member.role}`;
      if (!exists || !member.trusts(request) || ['SUSPENDED', 'CLOSED'].includes(member.state ?? member.status ?? ''))
        throw new AwsError(403, 'AccessDenied', `User: ${caller} is not authorized to perform: sts:AssumeRole`);
      const { account } = member;
      if (member.stsOff.includes(region) || !(account.regions.get(region)?.enabled ?? !OPT_IN.test(region)))
        throw new AwsError(403, 'RegionDisabledException', 'STS is not activated in this region for the account');

      const key = `ASIA${account.id}N${this.sessions.size}`;
      const [token, expiresAt] = [`token-${key}`, this.now() + (member.lifetime ?? seconds * 1000)];
      this.sessions.set(key, { account, roleArn, name, assumedBy: caller, region, token, expiresAt });
      const Expiration = new Date(expiresAt).toISOString();
      return {
        Credentials: { AccessKeyId: key, SecretAccessKey: 'sandbox', SessionToken: token, Expiration },
        AssumedRoleUser: { Arn: `arn:${partition}:sts::${account.id}:assumed-role/${member.role}/${name}` },
      };
    });
  }

  private listAccounts(request: Request): Call {
    const { operation, input } = jsonInput(request);
    if (operation !== 'ListAccounts') throw new Error(`The sandbox has no organizations:${operation}`);
    return jsonCall('organizations:ListAccounts', ['*'], () => {
      if (this.listing === 'not-in-use')
        throw new AwsError(400, 'AWSOrganizationsNotInUseException', 'Your account is not a member of an organization');
      if (this.listing === 'denied' || this.sessions.has(request.caller))
        throw new AwsError(400, 'AccessDeniedException', "You don't have permissions to access this resource");
      if (this.listing === 'throttled') throw new AwsError(400, 'TooManyRequestsException', 'Too many requests');
      if (input.MaxResults > 20) throw new AwsError(400, 'InvalidInputException', 'MaxResults must be at most 20');

      const token: string = input.NextToken ?? '0';
      if (this.emptyPages && !token.endsWith('+')) return { Accounts: [], NextToken: `${token}+` };
      const listed = [...this.members.values()].filter((member) => member.listed);
      const { items, nextToken } = pageOf(listed, token.replace('+', ''), input.MaxResults ?? 20);
      return {
        Accounts: items.map(({ account, name, state, status }) => ({
          Id: account.id,
          Name: name,
          State: state,
          Status: status,
        })),
        NextToken: nextToken,
      };
    });
  }
}
