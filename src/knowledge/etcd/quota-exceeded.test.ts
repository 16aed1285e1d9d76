import { expect, test } from 'vitest';
import { aCluster, aPaste } from '../../../test/support/cluster.ts';
import { plain } from '../../../test/support/raft.ts';

const ID = 'etcd/quota-exceeded';

const REFUSED = 'etcdserver: mvcc: database space exceeded';

test("a client's error is enough", async () => {
  expect((await aPaste(`Error from server: ${REFUSED}`).analyze()).causes).toEqual([ID]);
});

test("a gather's alarm list shows it, with the member's id in hexadecimal", async () => {
  const alarms = '{"alarms":[{"memberID":15496572367184033116,"alarm":1}]}';
  const report = await aCluster().file('etcd_info/alarm_list.json', alarms).analyze();
  expect(report.only(ID)).toMatchObject({ status: 'active', entities: [{ name: 15496572367184033116n.toString(16) }] });
});

test('it is over once the alarm is disarmed', async () => {
  const disarmed = plain('10:20:00', 'etcdserver: alarm disarmed memberID:7 alarm:NOSPACE');
  expect((await aPaste(plain('10:19:00', REFUSED), disarmed).analyze()).only(ID).status).toBe('recovered');
});

test.each(['etcdserver: mvcc: required revision has been compacted', 'etcdserver: no space left on device'])(
  '"%s" is something else',
  async (text) => {
    expect((await aPaste(plain('10:00:00', text)).analyze()).all(ID)).toEqual([]);
  },
);
