/* global process, require */
// A warm Lambda instance in a process of its own: runs a bundle's handler on each message, until it is disconnected.
/* eslint-disable-next-line @typescript-eslint/no-require-imports */
const { handler } = require(process.argv[2]);

process.on('disconnect', () => process.exit());
process.on('message', ({ event, invokedFunctionArn, timeout }) => {
  const [deadline, before] = [Date.now() + timeout, process.cpuUsage()];
  const send = (outcome) => {
    const { user, system } = process.cpuUsage(before);
    process.send({ ...outcome, cpu: (user + system) / 1000 });
  };
  handler(event, { invokedFunctionArn, getRemainingTimeInMillis: () => deadline - Date.now() }).then(
    (result) => send({ result }),
    (error) => send({ error: error.stack, errorType: error.name }),
  );
});
