import { unwrap, type StoredValue } from '../stored-value';

const KEY = /^[\w-]{32}$/;
const REST_API_KEY = /^[\w+/=-]{20}$/;
const FIX = "copy the Integration Key, of 32 characters, from the service's Events API v2 integration";

export const routingKey: StoredValue = {
  what: 'a PagerDuty integration key',
  paste: "the Integration Key of the service's Events API v2 integration",
  parse(stored) {
    const value = unwrap(stored, /^\W*[\w-]{32}\W*$/);
    if (KEY.test(value)) return { value };
    if (value === '') return { problem: `it is empty; ${FIX}` };
    if (/^https?:/i.test(value)) return { problem: `it is a URL; ${FIX}` };
    return { problem: `${REST_API_KEY.test(value) ? 'it looks like a REST API key' : 'it is not a key'}; ${FIX}` };
  },
};
