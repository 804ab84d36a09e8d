import { withDefaults } from '../../lib/config/config';
import { load, refusal } from './file';

test.each([
  ['accounts: all', 'all'],
  ['accounts: [ALL]', 'all'],
  ['accounts: 012345678901', ['012345678901']],
  ['accounts: 012345678901, 111122223333', ['012345678901', '111122223333']],
  ["accounts:\n  - 111122223333\n  - '111122223333'", ['111122223333']],
  ['accounts:', undefined],
])('%s', (text, accounts) => {
  expect(withDefaults(load(text))).toMatchObject({ accounts, accountRole: 'PatchWatchRead', accountConcurrency: 5 });
});

test.each([
  ['accounts: []', 'Use a list of account ids'],
  ['accounts: [12345678901]', 'with any zeros that it starts with'],
  ['accounts: [1111-2222-3333]', 'Leave out the hyphens: 111122223333.'],
  ['accounts: [all, 111122223333]', '`all` stands alone'],
  ['accounts: [111122223333]\nexcludeAccounts: 111122223333', 'leaves out every one'],
  ['accountRole: arn:aws:iam::111122223333:role/ops/Reader', 'such as ops/Reader'],
  ['accountConcurrency: 41', 'from 1 to 40'],
])('%s is refused', (text, message) => {
  expect(refusal(text)).toContain(message);
});
