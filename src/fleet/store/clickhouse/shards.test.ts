import { expect, test } from 'vitest';
import { connect } from './shards.ts';

test.each(['[0fd00::1]', '10.0.0.256', 'a.test:65536'])(
  'the host %s is refused with the form of an address',
  (host) => {
    expect(() => connect(`clickhouse://ann:hunter@${host}/ci`)).toThrow(/^give a ClickHouse store as clickhouse:/);
  },
);
