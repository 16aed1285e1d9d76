import { messageOf } from '../../model/errors.ts';
import { stringAt, type Json } from '../../model/json.ts';
import { ETCD_PROGRAMS, startEtcd } from '../parts/etcd-cluster.ts';
import { put } from '../parts/etcd-writers.ts';
import { call } from '../parts/http.ts';
import { pause } from '../parts/wait.ts';
import { defineScenario } from '../scenario.ts';

const VALUE = 'x'.repeat(64 * 1024);
const COMPACT_EVERY = 25;

export const etcdQuota = defineScenario({
  name: 'etcd-quota',
  summary: "one key is rewritten until its history fills etcd's quota",
  fix: `the history is compacted every ${COMPACT_EVERY} writes`,
  programs: ETCD_PROGRAMS,
  objective: { text: 'no write is refused', measurement: 'refusedWrites', atMost: 0 },
  settings: { quotaMiB: 16, writes: 350 },
  async run(lab, { quotaMiB, writes }) {
    const etcd = await startEtcd(lab, [`--quota-backend-bytes=${quotaMiB * 2 ** 20}`]);
    const member = lab.random.pick(etcd.members);

    lab.step(`making ${writes} writes`);
    let refusedWrites = 0;
    for (let count = 1; count <= writes; count++) {
      try {
        const answer = JSON.parse(await put(member, '/configmaps/shop/catalogue', VALUE)) as Json;
        if (lab.fixed && count % COMPACT_EVERY === 0) {
          await call(`${member.url}/v3/kv/compaction`, {
            revision: stringAt(answer, 'header', 'revision'),
            physical: true,
          });
        }
      } catch (error) {
        if (!messageOf(error).includes('database space exceeded')) throw error;
        refusedWrites++;
      }
      // etcd learns its size only when it commits, ten times a second.
      await pause(0.02);
    }
    await lab.hold(8, 'giving Prometheus time');
    await etcd.gather();

    const load = `${writes} writes of 64 KiB against a quota of ${quotaMiB} MiB`;
    return {
      measurements: { refusedWrites },
      injected: lab.fixed
        ? { description: `${load}, with compaction` }
        : { description: `${load}, never compacted`, cause: 'etcd/quota-exceeded' },
    };
  },
});
