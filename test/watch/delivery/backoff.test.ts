import { MAX_DELIVERY_ATTEMPTS } from '../../../lib/model/deployment';
import { DAY, SECOND } from '../../../lib/model/time';
import { waitBefore } from '../../../lib/watch/delivery/backoff';

const deferred = { outcome: 'deferred', cause: '', after: 0 };

test.each([deferred, { outcome: 'retry', cause: '' }])("the queue's attempts last for days of %j", (result) => {
  const waits = Array.from({ length: MAX_DELIVERY_ATTEMPTS }, (_, tries) => waitBefore(result, tries + 1, 'a'));
  expect(waits.reduce((sum, wait) => sum + wait)).toBeGreaterThan(3.5 * DAY);
});

test('messages that are put back together return apart', () => {
  expect(new Set([...'abcde'].map((id) => Math.ceil(waitBefore(deferred, 3, id) / SECOND))).size).toBeGreaterThan(3);
});

test('a message that makes progress does not back off', () => {
  expect(waitBefore({ outcome: 'retry', cause: '', progressed: true, after: 4000 }, 50, 'a')).toBe(4000);
});
