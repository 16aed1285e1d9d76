import { document, LOG, OBJECTS, OTHER, TEXT, type Layout } from './layout.ts';
import { objectsCalled } from './resources.ts';

const STEP = /\/artifacts\/[^/]+\/([^/]+)\/(?:artifacts\/|build-log\.txt$|finished\.json$|sidecar-logs\.json$)/;

/** The CI step whose folder, `artifacts/TEST/STEP/`, holds `path`. */
export function stepOf(path: string): string | undefined {
  // A run that was downloaded into a folder called `artifacts` has its build id where a step's name would be.
  const [, step] = STEP.exec(path.replace(/^.*\/\d{10,}(?=\/)/, '')) ?? [];
  return step;
}

/** The artifacts of a Prow run. */
export const prow: Layout = {
  name: 'prow',
  rules: [
    [/\/prowjob\.json$/, document('ProwJob')],
    [/\/started\.json$/, document('ProwStarted')],
    [/\/finished\.json$/, document('ProwFinished')],
    [/\/build-log\.txt$/, LOG],
    [/\/(?:e2e-events|e2e-intervals|e2e-timelines)[^/]*\.json$/, document('MonitorIntervals')],
    [/\/prowjob_junit\.xml$/, OTHER],
    [/\/(?:junit\/[^/]+|artifacts\/(?:.+\/)?(?:junit|e2e-monitor-tests)[^/]*)\.xml$/, { content: 'junit' }],
    [/\/machine-journal-logs\/(?<node>[^/]+?)(?:-journal)?\.log$/, LOG],
    [/\/(?<node>\d+\.\d+\.\d+\.\d+)-journal\.log$/, LOG],
    [/\/\.?openshift_install[^/]*\.log$/, { ...LOG, unit: 'openshift-install' }],
    [/\/nodes\/(?<node>[^/]+)\/journal(?:-previous)?$/, LOG],
    [/\/pods\/(?<namespace>[a-z\d-]+)_(?<pod>[a-z\d.-]+)_(?<container>[a-z\d-]+)(?<previous>_previous)?\.log$/, LOG],
    [/\/oc_cmds\/(?<label>[^/]+)$/, TEXT],
    [
      /\/gather-extra\/(?:artifacts\/)?(?<name>[^/]+)\.json$/,
      ({ name = '' }) =>
        /^(?:openapi|secrets|finished|sidecar-logs)$/.test(name) ? OTHER : (objectsCalled(name) ?? OBJECTS),
    ],
    [/\/gather-extra\/artifacts\/network\/(?!.*(?:\.tar|\.tgz|db)$)/, TEXT],
    [/\/(?:gather-extra|gather-audit-logs)\/artifacts\//, OTHER],
    [/\/artifacts\/(?:.+\/)?(?:prometheus|audit-logs)[^/]*\.(?:tar|tgz)$/, OTHER],
    // ci-operator's own records are about the build cluster, not the cluster under test.
    [/\/artifacts\/(?:build-resources\/|build-logs\/|release\/|ci-operator[^/]*$|metadata\.json$)/, OTHER],
    [/\/(?:podinfo|sidecar-logs|clone-records)\.json$|\/(?:clone-log|latest-build)\.txt$|\/\d{10,}\/job\.json$/, OTHER],
    // The test's output again, and data for dashboards.
    [
      /\/artifacts\/[^/]+\/[^/]+\/artifacts\/(?:junit\/|e2e\.log$|.*\.html$)|\/artifacts\/junit\/.*\.(?:json|html|zip)$/,
      OTHER,
    ],
  ],
};
