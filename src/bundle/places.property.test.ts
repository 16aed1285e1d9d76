// What is read from a URL, a proxy's settings and a file's path. expand.test.ts has the properties of archives.
import { expect, test } from 'vitest';
import { expectToBearDamage, fc } from '../../test/support/property.ts';
import { originOf } from './layouts/index.ts';
import { locate, runAt } from './remote/location.ts';
import { proxyFor } from './remote/proxy.ts';

const name = fc.stringMatching(/^[a-z]{2,8}-[a-z\d]{1,8}$/);
const SITES = ['gs://', 'https://storage.googleapis.com/', 'https://prow.test/view/gs/', 'https://gcsweb.test/gcs/'];

test('a run is read back from any URL of it or of a file in it', () => {
  const run = fc.record({ job: name, buildId: fc.bigInt(1n, 2n ** 63n).map(String) });
  const place = fc.tuple(fc.constantFrom(...SITES), fc.constantFrom('logs', 'pr-logs/pull/shop_cart/12'));
  const property = fc.property(
    place,
    run,
    fc.constantFrom('', '/', '/artifacts/logs/a/1'),
    ([site, folder], id, below) => {
      const url = `${site}ci-results/${folder}/${id.job}/${id.buildId}`;
      expect(runAt(locate(url + below))).toEqual({ url, ...id });
    },
  );
  fc.assert(property);
});

test("a container's log is told by its path, in any folder", () => {
  const property = fc.property(
    fc.array(name),
    fc.record({ namespace: name, pod: name, container: name }),
    (above, writer) => {
      const { namespace, pod, container } = writer;
      const path = [...above, 'namespaces', namespace, 'pods', pod, container, container, 'logs/current.log'].join('/');
      expect(originOf(path)).toMatchObject(writer);
    },
  );
  fc.assert(property);
});

const PATHS = [
  'gather/namespaces/shop/pods/cart-0/app/app/logs/rotated/0.log.20250304-115710.gz',
  'gather/host_service_logs/masters/kubelet_service.log',
  'gather/cluster-scoped-resources/config.openshift.io/clusteroperators/dns.yaml',
  'artifacts/e2e/gather-extra/artifacts/pods/shop_cart-0_app_previous.log',
  'sosreport-oak-2025-03-04-abcdefg/sos_commands/crio/journalctl_--no-pager_--unit_crio',
  'config/pod/shop/logs/cart-0/app_current.log',
  'cluster-resources/pods/shop.json',
  'faultline-collection/lists/shop/core/pods.json',
];
const proxyWith = (NO_PROXY) =>
  ['https://10.0.0.4:6443', 'https://[fd00::1]', 'https://a.test'].map((url) =>
    proxyFor(new URL(url), { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY }),
  );

test.each([
  ['URL', SITES.map((site) => `${site}ci-results/logs/e2e%2Daws/12/?a=b#c`), (url) => runAt(locate(url))],
  ['path', PATHS, originOf],
  ['NO_PROXY', ['.corp.test,10.0.0.0/8,[fd00::1]:443,fd00::/64,*.a.test:80'], proxyWith],
])('a damaged %s is read or refused', (_, samples, read) => expectToBearDamage(samples, (text) => read(text)));
