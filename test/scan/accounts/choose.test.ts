import { failure } from '../../../lib/model/read';
import { chooseAccounts } from '../../../lib/scan/accounts/choose';
import { listAccounts } from '../../../lib/scan/accounts/list';
import { deny, hang } from '../../sandbox/account/faults';
import { A, B, HOME, REGION, startOrganization } from './world';

const idsOf = ({ accounts }) => accounts.map(({ id }) => id);

describe('choosing', () => {
  test.each(['PENDING_ACTIVATION', 'SUSPENDED', 'PENDING_CLOSURE', 'CLOSED'])(
    'a %s account is skipped, with a note if it was named',
    (state) => {
      const listing = { items: [{ id: HOME }, { id: A, state }] };
      expect(chooseAccounts({ accounts: 'all' }, HOME, listing)).toMatchObject({ accounts: [{ id: HOME }], notes: [] });
      expect(chooseAccounts({ accounts: [A] }, HOME, listing)).toMatchObject({
        accounts: [],
        notes: [{ account: A, code: 'account-inactive' }],
      });
    },
  );

  test('an account in an unfamiliar state is scanned, with a note', () => {
    expect(chooseAccounts({ accounts: 'all' }, HOME, { items: [{ id: A, state: 'FROZEN' }] })).toMatchObject({
      accounts: [{ id: A }],
      notes: [{ code: 'account-state-unknown' }],
    });
  });

  test('an excluded caller stays out when the listing fails', () => {
    const listing = { items: [{ id: A }], failure: failure('throttled', 'it was throttled') };
    const list = chooseAccounts({ accounts: 'all', excludeAccounts: [HOME] }, HOME, listing);
    expect(list).toMatchObject({ accounts: [{ id: A }], gap: { account: '*', region: '*' } });
  });

  test('an empty listing is not believed', () => {
    expect(chooseAccounts({ accounts: 'all' }, HOME, { items: [] }).gap?.reason).toContain('listed no accounts');
  });

  test("accountName names the caller's account, and no other", () => {
    const items = [HOME, A].map((id) => ({ id, name: 'listed' }));
    const { accounts } = chooseAccounts({ accounts: 'all', accountName: 'ours' }, HOME, { items });
    expect(accounts.map(({ name }) => name)).toEqual(['ours', 'listed']);
  });
});

describe('listing', () => {
  const list = (accounts) => listAccounts({ accounts, regions: [REGION] });
  async function startLarge() {
    const world = await startOrganization();
    for (let i = 0; i < 44; i++) world.organization.add(`${500_000_000_000 + i}`);
    return world;
  }

  test('reads past empty pages, and goes by Status only without a State', async () => {
    const { organization } = await startLarge();
    organization.emptyPages = true;
    organization.add(A, { state: undefined, status: 'SUSPENDED' });
    organization.add(B, { state: 'PENDING_ACTIVATION', status: 'ACTIVE' });
    const found = await list('all');
    expect([found.accounts.length, found.gap]).toEqual([45, undefined]);
  });

  test('keeps what came before a break', async () => {
    const { server } = await startLarge();
    server.hooks.push(deny({ when: (_call, { body }) => body.includes('NextToken') }));
    const found = await list('all');
    expect([found.accounts.length, found.gap?.fix]).toEqual([20, expect.stringContaining('management account')]);
  });

  test('outside an organization, all is the caller and a gap, and ids are whole', async () => {
    const { organization } = await startOrganization();
    organization.listing = 'not-in-use';
    expect(await list('all')).toMatchObject({ accounts: [{ id: HOME }], gap: { fix: expect.stringContaining('ids') } });
    expect(await list([A])).toEqual({ caller: HOME, accounts: [{ id: A }], notes: [] });
  });

  test('for ids, stops at the page that has the last of them', async () => {
    const { count } = await startLarge();
    expect((await list(['500000000003'])).accounts[0].name).toBe('account-500000000003');
    expect(count('organizations:ListAccounts')).toBe(1);
  });

  test('for ids, does not wait for Organizations to time out', async () => {
    const { server } = await startOrganization();
    server.hooks.push(hang({ action: 'organizations:*' }));
    expect(idsOf(await list([B, A]))).toEqual([A, B]);
  }, 15_000);
});
