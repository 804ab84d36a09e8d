import { parseQueuedMessage } from '../../../lib/watch/delivery/queued-message';
import { renderAlert } from '../../../lib/watch/delivery/slack/render';
import messages from '../../data/table-v1/messages.json';

const COMMAND = 'aws eks update-cluster-version --region eu-west-1 --name prod --kubernetes-version 1.34';
const FIX = `First clear the upgrade insights. Then run: ${COMMAND}`;

/** What Slack gets for a message of version 1 whose finding has these fields. */
function postedWith(fields) {
  const alert = structuredClone(messages.find(({ kind }) => kind === 'changes'));
  Object.assign(alert.items[0].findings[0], { fix: FIX, fixKind: 'advice' }, fields);
  return JSON.stringify(renderAlert(parseQueuedMessage(JSON.stringify(alert)).alert));
}

test('advice that the first release stored as one text still has its command set apart', () => {
  const fixParts = { leadIn: 'First clear the upgrade insights. Then', command: COMMAND };
  expect(postedWith({})).toContain(`Then run:\\n\`\`\`${COMMAND}\`\`\``);
  expect(postedWith({})).toBe(postedWith({ fixParts }));
});

test('advice that is known to hold no command stays prose', () => {
  expect(postedWith({ fixParts: null })).toContain(FIX);
});
