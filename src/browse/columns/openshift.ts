// Kinds that OpenShift's own API servers print.
import { distinct, sumBy } from '../../model/collections.ts';
import { valueAt, type JsonObject } from '../../model/json.ts';
import { latest, type Time } from '../../model/time.ts';
import { annotationOf, conditionOf, countAt, objectsAt, textAt, textsAt, timeAt } from '../fields.ts';
import { ageOf } from '../print/age.ts';
import {
  column,
  countColumn,
  firstFew,
  NAME,
  optionalColumn,
  textColumn,
  textOr,
  type Column,
  type ColumnSets,
} from './column.ts';

function conditionColumn(type: string): Column {
  return column(type, (object) => textAt(conditionOf(object, type), 'status'));
}

function sinceColumn(type: string): Column {
  return column('Since', (object, now) => {
    const time = timeAt(conditionOf(object, type), 'lastTransitionTime');
    return time === undefined ? '' : ageOf(time, now);
  });
}

const WORST_FIRST = Object.entries({ Available: 'False', Degraded: 'True', Progressing: 'True' });

function operatorMessage(operator: JsonObject): string {
  const [type] = WORST_FIRST.find(([each, status]) => conditionOf(operator, each)?.status === status) ?? [];
  const condition = type === undefined ? undefined : conditionOf(operator, type);
  return textAt(condition, 'message') || textAt(condition, 'reason');
}

function operatorVersion(operator: JsonObject): string {
  return textAt(
    objectsAt(operator, 'status', 'versions').find(({ name }) => name === 'operator'),
    'version',
  );
}

export function completedVersion(clusterVersion: JsonObject): string {
  return textAt(
    objectsAt(clusterVersion, 'status', 'history').find(({ state }) => state === 'Completed'),
    'version',
  );
}

/** The host, or why no router admitted it. */
function routeHost(route: JsonObject): string {
  const host = textAt(route, 'spec', 'host');
  const routers = objectsAt(route, 'status', 'ingress').map((router) => ({
    serves: router.host === host,
    admission: conditionOf({ status: router }, 'Admitted'),
  }));
  const admitted = routers.filter(({ admission }) => admission?.status === 'True');
  const refused = routers.filter(({ admission }) => admission?.status === 'False');
  if (admitted.length === 0 && refused.length > 0) return textAt(refused.at(-1)?.admission, 'reason');
  if (refused.length > 0) return `${host} ... ${refused.length} rejected`;
  const others = admitted.length - Number(admitted.some(({ serves }) => serves));
  return others > 0 ? `${host} ... ${others} more` : host;
}

function routeServices(route: JsonObject): string {
  const backends = [valueAt(route, 'spec', 'to'), ...objectsAt(route, 'spec', 'alternateBackends')];
  if (backends.length === 1) return textAt(backends[0], 'name');
  const total = sumBy(backends, (backend) => countAt(backend, 'weight')) || 1;
  return backends
    .map((each) => `${textAt(each, 'name')}(${Math.floor((countAt(each, 'weight') * 100) / total)}%)`)
    .join(',');
}

function routeTermination(route: JsonObject): string {
  const [termination, insecure] = ['termination', 'insecureEdgeTerminationPolicy'].map((key) =>
    textAt(route, 'spec', 'tls', key),
  );
  return insecure ? `${termination || 'default'}/${insecure}` : (termination ?? '');
}

function deploymentTriggers(config: JsonObject): string {
  const triggers = objectsAt(config, 'spec', 'triggers').map((trigger) =>
    trigger.type === 'ConfigChange' ? 'config' : `image(${textAt(trigger, 'imageChangeParams', 'from', 'name')})`,
  );
  return distinct(triggers).sort().join(',');
}

function buildSource(build: JsonObject): string {
  const revision =
    textAt(build, 'spec', 'revision', 'git', 'commit').slice(0, 7) || textAt(build, 'spec', 'source', 'git', 'ref');
  return [textAt(build, 'spec', 'source', 'type'), revision].filter(Boolean).join('@');
}

function buildStatus(build: JsonObject): string {
  const reason = textAt(build, 'status', 'reason');
  return `${textAt(build, 'status', 'phase')}${reason ? ` (${reason})` : ''}`;
}

function buildDuration(build: JsonObject): string {
  const end = timeAt(build, 'status', 'completionTimestamp');
  return end === undefined ? '' : ageOf(timeAt(build, 'status', 'startTimestamp'), end);
}

function agoText(time: Time | undefined, now: Time | undefined): string {
  return time === undefined ? '' : `${ageOf(time, now)} ago`;
}

function imageRepository(stream: JsonObject): string {
  return textAt(stream, 'status', 'publicDockerImageRepository') || textAt(stream, 'status', 'dockerImageRepository');
}

function templateParameters(template: JsonObject): string {
  const parameters = objectsAt(template, 'parameters');
  const blank = parameters.filter(({ value, generate }) => !value && !generate).length;
  const generated = parameters.filter(({ value, generate }) => !value && generate).length;
  if (blank > 0) return `${parameters.length} (${blank} blank)`;
  return `${parameters.length} (${generated > 0 ? `${generated} generated` : 'all set'})`;
}

const BUILD_COLUMNS = [NAME, textColumn('Type', 'spec', 'strategy', 'type'), column('From', buildSource)];

export const OPENSHIFT_COLUMNS: ColumnSets = {
  'clusteroperators.config.openshift.io': [
    NAME,
    column('Version', operatorVersion),
    ...['Available', 'Progressing', 'Degraded'].map(conditionColumn),
    sinceColumn('Available'),
    column('Message', operatorMessage),
  ],
  'clusterversions.config.openshift.io': [
    NAME,
    column('Version', completedVersion),
    ...['Available', 'Progressing'].map(conditionColumn),
    sinceColumn('Progressing'),
    column('Status', (version) => textAt(conditionOf(version, 'Progressing'), 'message')),
  ],
  'routes.route.openshift.io': [
    NAME,
    column('Host/Port', routeHost),
    textColumn('Path', 'spec', 'path'),
    column('Services', routeServices),
    textOr('<all>', 'Port', 'spec', 'port', 'targetPort'),
    column('Termination', routeTermination),
    textColumn('Wildcard', 'spec', 'wildcardPolicy'),
  ],
  'projects.project.openshift.io': [
    NAME,
    column('Display Name', (project) => annotationOf(project, 'openshift.io/display-name')),
    textColumn('Status', 'status', 'phase'),
  ],
  'deploymentconfigs.apps.openshift.io': [
    NAME,
    countColumn('Revision', 'status', 'latestVersion'),
    countColumn('Desired', 'spec', 'replicas'),
    countColumn('Current', 'status', 'updatedReplicas'),
    column('Triggered By', deploymentTriggers),
  ],
  'buildconfigs.build.openshift.io': [...BUILD_COLUMNS, countColumn('Latest', 'status', 'lastVersion')],
  'builds.build.openshift.io': [
    ...BUILD_COLUMNS,
    column('Status', buildStatus),
    column('Started', (build, now) => agoText(timeAt(build, 'status', 'startTimestamp'), now)),
    column('Duration', buildDuration),
  ],
  'imagestreams.image.openshift.io': [
    NAME,
    column('Image Repository', imageRepository),
    column('Tags', (stream) => firstFew(objectsAt(stream, 'status', 'tags').map((tag) => textAt(tag, 'tag')))),
    column('Updated', (stream, now) =>
      agoText(latest(objectsAt(stream, 'status', 'tags').map((tag) => timeAt(tag, 'items', 0, 'created'))), now),
    ),
  ],
  'templates.template.openshift.io': [
    NAME,
    column('Description', (template) => annotationOf(template, 'description').replace(/^(.{77}).{4,}/, '$1...')),
    column('Parameters', templateParameters),
    column('Objects', (template) => objectsAt(template, 'objects').length),
  ],
  'securitycontextconstraints.security.openshift.io': [
    NAME,
    textOr('false', 'Priv', 'allowPrivilegedContainer'),
    textOr('<no value>', 'Caps', 'allowedCapabilities'),
    textColumn('SELinux', 'seLinuxContext', 'type'),
    textColumn('RunAsUser', 'runAsUser', 'type'),
    textColumn('FSGroup', 'fsGroup', 'type'),
    textColumn('SupGroup', 'supplementalGroups', 'type'),
    textOr('<no value>', 'Priority', 'priority'),
    textOr('false', 'ReadOnlyRootFS', 'readOnlyRootFilesystem'),
    textColumn('Volumes', 'volumes'),
  ],
  'oauthclients.oauth.openshift.io': [
    NAME,
    optionalColumn('Secret', 'secret'),
    textOr('false', 'WWW-Challenge', 'respondWithChallenges'),
    textOr('default', 'Token-Max-Age', 'accessTokenMaxAgeSeconds'),
    column('Redirect URIs', (client) => textsAt(client, 'redirectURIs').join(',')),
  ],
};
