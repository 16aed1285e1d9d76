import { document, LOG, OBJECTS, OTHER, type Layout } from './layout.ts';
import { objectsCalled } from './resources.ts';

/** An Insights archive. Its objects often lack `kind`. `config/` is a common name, so each rule names what is in it. */
export const insights: Layout = {
  name: 'insights',
  rules: [
    [
      /\/config\/pod\/(?<namespace>[^/]+)\/logs\/(?<pod>[^/]+)\/(?:(?<container>[^/]+)_(?:current|(?<previous>previous))|[^/]+)\.log$/,
      LOG,
    ],
    [/\/config\/node\/logs\/(?<node>[^/]+)\.log$/, LOG],
    [
      /\/namespaces\/(?<namespace>[^/]+)\/pods\/(?<pod>[^/]+)\/containers\/(?<container>[^/]+)\/logs(?<previous>-previous)?\/[^/]+\.log$/,
      LOG,
    ],
    [
      /\/config\/pod\/(?<namespace>[^/]+)\/(?<pod>[^/]+)\.json$/,
      { ...OBJECTS, kind: 'Pod', plural: 'pods', group: '' },
    ],
    [
      /\/conditional\/namespaces\/(?<namespace>[^/]+)\/pods\/(?<pod>[^/]+)\/[^/]+\.json$/,
      { ...OBJECTS, kind: 'Pod', plural: 'pods', group: '' },
    ],
    [/\/config\/clusteroperator\/(?<group>[^/]+)\/.+\.json$/, OBJECTS],
    [
      /\/config\/(?<name>version|infrastructure|network|proxy|apiserver|authentication|featuregate|image|oauth)\.json$/,
      ({ name }) => objectsCalled(name) ?? OBJECTS,
    ],
    [/\/config\/ingress\.json$/, { ...OBJECTS, kind: 'Ingress', plural: 'ingresses', group: 'config.openshift.io' }],
    [
      /\/config\/(?:storage\/)?(?<name>clusteroperator|node|machines|machinesets|machineconfigs|machineconfigpools|machinehealthchecks|machineautoscalers|controlplanemachinesets|certificatesigningrequests|persistentvolumes|persistentvolumeclaims|storageclasses|pdbs|schedulers|subscriptions|kubeletconfigs|containerruntimeconfigs|\w+webhookconfigurations|clusterrolebinding|crd)\/(?:(?<namespace>[^/]+)\/)?[^/]+\.json$/,
      ({ name, namespace }) => ({ ...(objectsCalled(name) ?? OBJECTS), ...(namespace && { namespace }) }),
    ],
    [
      /\/machinesets\/(?<namespace>openshift-[^/]+)\/[^/]+\.json$/,
      { ...OBJECTS, kind: 'MachineSet', plural: 'machinesets', group: 'machine.openshift.io' },
    ],
    [/\/events\/(?<namespace>[a-z\d-]+)\.json$/, { ...OBJECTS, kind: 'Event', plural: 'events', group: '' }],
    [/\/config\/alerts\.json$/, document('AlertmanagerAlerts')],
    [/\/insights-operator\/gathers\.json$/, document('InsightsGathers')],
    [/\/cluster-scoped-resources\/(?<group>[^/]+)\/(?<plural>[^/]+)\/[^/]+\.json$/, OBJECTS],
    [/\/namespaces\/(?<namespace>[^/]+)\/(?<group>[^/]+\.[^/]+|core|apps)\/(?<plural>[^/]+)\/[^/]+\.json$/, OBJECTS],
    [
      /\/config\/(?:id|(?:dvo_)?metrics|(?:\w+_\w+|serviceaccounts|tsdb|installplans|podnetworkconnectivitychecks)\.json)$/,
      OTHER,
    ],
    [/\/config\/(?:configmaps|secrets)\/(?:openshift|kube)-/, OTHER],
    [
      /\/config\/(?:storage|logging|opentelemetry|securitycontextconstraint|hostsubnet|cost_\w+|[^/]+\.io)\/.+\.json$/,
      OTHER,
    ],
    [
      /\/(?:insights-operator\/[^/]+|aggregated\/\w+_\w+|(?:conditional\/(?:alerts|namespaces)|customresources)\/.+)\.json$/,
      OTHER,
    ],
    [/\/namespaces\/[^/]+\/.+\.json$/, OBJECTS],
  ],
};
