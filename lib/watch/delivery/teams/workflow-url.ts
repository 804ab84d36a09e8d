import { isLoopback, unwrap, urlIn, type Parsed, type StoredValue } from '../stored-value';

const WORKFLOWS_HOST = /\.(api\.powerplatform|logic\.azure)\.com$/;
const CONNECTOR_HOST = /(^|\.)(webhook\.office|outlook\.office(365)?)\.com$/;
const CREATE = 'In Teams, add the workflow "Send webhook alerts to a channel", and store its URL';

function parse(stored: string): Parsed {
  const value = unwrap(stored);
  if (value === '') return { problem: 'it is empty' };
  const url = urlIn(value);
  if (!url) return { problem: `it is not a URL. ${CREATE}` };
  if (CONNECTOR_HOST.test(url.hostname)) {
    return { problem: `it is the URL of an Office 365 connector, which Microsoft has retired. ${CREATE}` };
  }
  if (url.username || url.password) return { problem: 'it has a user name or a password. Store it as Teams gives it' };
  if (isLoopback(url)) return { value: url.href };
  if (url.protocol !== 'https:' || !WORKFLOWS_HOST.test(url.hostname)) {
    return { problem: `it is not a Workflows URL, which is HTTPS at api.powerplatform.com. ${CREATE}` };
  }
  if (url.searchParams.get('sig')) return { value: url.href };
  return {
    problem:
      'it has no sig parameter. Let "Anyone" trigger the workflow, and store the whole URL, in quotes so that the ' +
      'shell does not cut it at an &',
  };
}

export const WORKFLOW_URL: StoredValue = { what: 'a Workflows URL', paste: "the URL of the channel's workflow", parse };
