import { ListAccountsCommand, OrganizationsClient } from '@aws-sdk/client-organizations';
import type { Listing } from '../model/read';
import { notFromAws } from './bad-reply';
import { readPages } from './paging';
import type { RegionApi } from './session';

export interface OrganizationAccount {
  readonly id: string;
  readonly name?: string;
  /** Such as `ACTIVE` or `SUSPENDED`. */
  readonly state?: string;
}

/** `isEnough` is shown each page, and ends the listing by returning true. */
export function readOrganization(
  api: RegionApi,
  isEnough?: (page: readonly OrganizationAccount[]) => boolean,
): Promise<Listing<OrganizationAccount>> {
  return readPages(api, 'organizations:ListAccounts', async (NextToken, options) => {
    const page = await api.client(OrganizationsClient).send(new ListAccountsCommand({ NextToken }), options);
    const accounts = (page.Accounts ?? []).map(({ Id: id = '', Name: name, State, Status }) => {
      if (!/^\d{12}$/.test(id)) throw notFromAws();
      return { id, name, state: State ?? Status };
    });
    return [accounts, isEnough?.(accounts) ? undefined : page.NextToken];
  });
}
