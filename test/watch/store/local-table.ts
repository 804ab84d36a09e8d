import { randomBytes } from 'node:crypto';
import { CreateTableCommand, DynamoDBClient, waitUntilTableExists } from '@aws-sdk/client-dynamodb';
import dynalite from 'dynalite';
import { openTable } from '../../../lib/watch/store/table';
import { stayOnLoopback } from '../../sandbox/env';

/** Hands `take` an empty table on loopback before each test of the file. */
export function withEachTable(take) {
  const server = dynalite({ createTableMs: 0 });
  let client;

  beforeAll(async () => {
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    stayOnLoopback(`http://127.0.0.1:${server.address().port}`);
    client = new DynamoDBClient();
  });
  afterAll(() => new Promise((resolve) => server.close(resolve)));
  beforeEach(async () => {
    const TableName = `table-${randomBytes(4).toString('hex')}`;
    await client.send(
      new CreateTableCommand({
        TableName,
        BillingMode: 'PAY_PER_REQUEST',
        KeySchema: [{ AttributeName: 'pk', KeyType: 'HASH' }],
        AttributeDefinitions: [{ AttributeName: 'pk', AttributeType: 'S' }],
      }),
    );
    await waitUntilTableExists({ client, minDelay: 0.01, maxDelay: 0.1, maxWaitTime: 20 }, { TableName });
    take({ client, TableName, table: openTable(TableName) });
  });
}
