// The files and the cluster that the manual's commands name, besides samples/.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { planFleet, runFiles } from '../fleet/generate.js';
import { anApplication } from '../support/application.ts';
import { compress, tarOf, zipOf, type Files } from '../support/archives.ts';
import { logged, stepLog } from '../support/ci.ts';
import { ROOT } from '../support/cli.ts';
import { at } from '../support/cluster.ts';
import { clusterStatus } from '../support/raft.ts';
import { aRollout, NEW_POD, waiting } from '../support/revisions.ts';

const under = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

const SAMPLES = join(ROOT, 'samples');
const filesIn = (folder: string): Files =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((path) => statSync(join(folder, path)).isFile())
      .map((path) => [path, readFileSync(join(folder, path))]),
  );
const GATHER = filesIn(join(SAMPLES, 'must-gather'));
const PACKED = compress('gz', tarOf(under('must-gather', GATHER)));

const fleet = planFleet({ runs: 300 });
const filesOfFleet = (runs: typeof fleet): Files =>
  Object.assign({}, ...runs.map((run: any) => under(`${run.job}/${run.buildId}`, runFiles(run, { logBytes: 300 }))));

/** A bucket with one failed run, at logs/JOB/1896000000000000000. */
export const BUCKET = {
  name: 'test-platform-results-public',
  objects: under('logs', filesOfFleet([{ ...fleet[0]!, job: 'JOB', state: 'failure', fault: 'quota' }])),
};

const AUDITED = {
  kind: 'Event',
  apiVersion: 'audit.k8s.io/v1',
  stage: 'ResponseComplete',
  requestURI: '/apis/apps/v1/namespaces/shop/deployments/checkout',
  verb: 'patch',
  user: { username: 'alice' },
  objectRef: { resource: 'deployments', namespace: 'shop', name: 'checkout', apiGroup: 'apps' },
  responseStatus: { code: 200 },
  requestReceivedTimestamp: at('11:20'),
  stageTimestamp: at('11:20'),
};

/** Stands in for `oc`, whose commands here need an OpenShift cluster. It knows only those that the manual gives. */
const OC = `#!/bin/sh
case "$*" in
  'faultline '*) shift; exec oc-faultline "$@" ;;
  'adm must-gather --dest-dir '*gather_audit_logs)
    mkdir -p "$4/audit_logs/kube-apiserver"
    echo '${JSON.stringify(AUDITED)}' > "$4/audit_logs/kube-apiserver/master-0-audit.log" ;;
  'adm must-gather --dest-dir '*) mkdir -p "$4" && cp -R must-gather/. "$4" ;;
  'describe pod '*) exec faultline "$@" -n shop --bundle must-gather ;;
  'debug node/'*dump-groups*) echo 'OFPST_GROUP_DESC reply (OF1.5) (xid=0x2):' ;;
  'delete pod '*) ;;
  'exec '*cluster/status*) echo '${clusterStatus({ leader: 'self' }).join('\n')}' ;;
  'get route thanos-querier '*) echo "$THANOS" ;;
  'whoami -t') echo made-up ;;
  *) echo "the stand-in for oc does not know: $*" >&2; exit 1 ;;
esac
`;

export const COMMON: Files = {
  ...under('samples', filesIn(SAMPLES)),
  ...under('must-gather', GATHER),
  'must-gather.tar.gz': PACKED,
  'programs/oc': OC,
  'bin/.keep': '',
};

function nightlies(): Files {
  const router = 'level=error msg=failed to initialize the cluster: Cluster operator ingress is not available';
  const runs: [run: string, error?: string][] = [
    ['aws/11', router],
    ['gcp/12'],
    ['aws/21'],
    ['gcp/22', 'error: widget 7 is upside down'],
    ['aws/41', router],
    ['gcp/42', 'error: widget 12 is upside down'],
    ['metal/43', router],
    ['azure/44', 'level=error msg=Error: creating VPC: VpcLimitExceeded'],
    ['azure/45'],
  ];
  const filesOf = ([run, error]: (typeof runs)[number]) => {
    const day = Number(run.at(-2));
    const image = `registry.shop.example/ocp/release:4.19.0-0.nightly-2025-03-0${day}-010203`;
    const end = error ? stepLog('ipi-install', [error], 'pre') : logged('11:00', "Reporting job state 'succeeded'");
    return under(run, {
      'finished.json': JSON.stringify({ timestamp: Date.UTC(2025, 2, day, 12) / 1000, passed: !error }),
      'build-log.txt': `${logged('09:00', `Resolved release latest to ${image}`)}\n${end}`,
    });
  };
  return Object.assign({}, ...runs.map(filesOf));
}

function ciFiles(): Files {
  const tally = 'tally of shard-4 does not add up: want 12 entries';
  const fields = { summary: 'Tallies are off after a restart', status: { name: 'New' }, description: tally };
  const issues = [{ key: 'SHOP-41', self: 'https://jira.shop.example/rest/api/2/issue/SHOP-41', fields }];
  const unlisted =
    "error: encountered errors while listing tests: invalid character 'I' looking for beginning of value";
  return {
    'e2e-metal-ipi/2034324363322331136/build-log.txt': stepLog('baremetalds-test', [unlisted]),
    ...under('artifacts', filesOfFleet(fleet)),
    ...under('nightlies', nightlies()),
    'changes.md': [
      '### [cluster-ingress-operator](https://github.com/openshift/cluster-ingress-operator/tree/def)',
      '* NE-1: Tighten the probe [#3](https://github.com/openshift/cluster-ingress-operator/pull/3)',
      '### [console](https://github.com/openshift/console/tree/abc)',
      '* Fix a typo [#4](https://github.com/openshift/console/pull/4)',
    ].join('\n'),
    'jira-export.json': JSON.stringify({ issues }),
    'paste.txt': `error: lost the watch on the lighthouse beacon, reconnecting\nerror: ${tally}\n`,
  };
}

/** What only one page needs. */
export const FILES_OF: Record<string, () => Files | Promise<Files>> = {
  'docs/ci.md': ciFiles,
  'docs/defects.md': () => {
    const changes = {
      orders: { env: { STORE_URL: 'http://store' } },
      store: { service: { ports: [{ port: 80, targetPort: 8081 }] }, env: { PORT: '8080' } },
    };
    return under('shop-bundle', anApplication(changes).files());
  },
  'docs/inputs.md': async () => ({
    'gather.zip': await zipOf(GATHER),
    'sosreport-worker-1.tar.xz': compress(
      'xz',
      tarOf({ 'sosreport-worker-1/var/log/messages': 'Mar  4 11:21:00 worker-1 systemd[1]: Started Kubelet.\n' }),
    ),
  }),
  'docs/investigation.md': () =>
    under('.local/share/faultline/ci', filesIn(join(ROOT, 'test/fleet/fixtures/store-v1/store'))),
  'docs/preflight.md': () => ({ 'cluster.tar.gz': PACKED }),
  'docs/query.md': () => under('artifacts', GATHER),
};

/** The cluster that `--live` reads: a rollout of shop/cart began ten minutes ago, and waits for a ConfigMap. */
export function liveCluster(): Files {
  const envFrom = (name: string) => ({ envFrom: [{ configMapRef: { name } }] });
  const status = waiting('CreateContainerConfigError');
  const metadata = { namespace: 'shop', name: 'cart' };
  const files = aRollout({ both: envFrom('settings'), change: envFrom('settings-v2'), status })
    .nodes('worker-2')
    .installed('09:00', '09:40')
    .event(`Pod/${NEW_POD}`, ['11:50:05', '11:59:50'], 'Failed', 'Error: configmap "settings-v2" not found')
    .object({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { ...metadata, name: 'settings' }, data: { MODE: 'a' } })
    .object({
      apiVersion: 'route.openshift.io/v1',
      kind: 'Route',
      metadata,
      spec: { host: 'shop.apps.example.com', to: { kind: 'Service', name: 'cart' } },
    })
    .object({ apiVersion: 'v1', kind: 'Service', metadata, spec: { ports: [{ port: 80 }] } })
    .files();
  const sinceGathering = Date.now() - Date.parse(at('12:00'));
  const moved = (time: string) => `${new Date(Date.parse(time) + sinceGathering).toISOString().slice(0, 19)}Z`;
  return Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, String(text).replace(/2025-03-04T[\d:]+Z/g, moved)]),
  );
}
