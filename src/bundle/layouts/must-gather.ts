import { document, LOG, OBJECTS, OTHER, TEXT, type Layout } from './layout.ts';

/** `oc adm must-gather` and `oc adm inspect`. Nothing is anchored: each gather image adds a folder above these. */
export const mustGather: Layout = {
  name: 'must-gather',
  rules: [
    [
      /\/namespaces\/(?<namespace>[^/]+)\/pods\/(?<pod>[^/]+)\/\k<pod>\.yaml$/,
      { ...OBJECTS, plural: 'pods', group: '' },
    ],
    [/\/namespaces\/(?<namespace>[^/]+)\/(?<group>[^/]+)\/(?<plural>[^/]+)(?:\/[^/]+)?\.yaml$/, OBJECTS],
    [
      /\/namespaces\/(?<namespace>[^/]+)\/pods\/(?<pod>[^/]+)\/(?<container>[^/]+)\/\k<container>\/logs\/(?:(?:current|(?<previous>previous))(?<retry>\.insecure)?\.log|(?<rotated>rotated)\/[^/]+)$/,
      LOG,
    ],
    [/\/cluster-scoped-resources\/(?<group>[^/]+)\/(?<plural>[^/]+)(?:\/[^/]+)?\.yaml$/, OBJECTS],
    [/\/namespaces\/(?<namespace>[^/]+)\/\k<namespace>\.yaml$/, { ...OBJECTS, plural: 'namespaces', group: '' }],
    [/\/(?:namespaces\/[^/]+|cluster-scoped-resources)\/.+\.yaml$/, OBJECTS],
    // Beside a container's logs lie its metrics, profiles and priority-and-fairness dumps.
    [/\/namespaces\/[^/]+\/pods\/[^/]+\/([^/]+)\/\1\/(?!logs\/)/, OTHER],
    // Somebody packed only a part of the gather.
    [
      /(?:(?:\/(?<namespace>[^/]+))?\/pods)?\/(?<pod>[^/]+)\/(?<container>[^/]+)\/\k<container>\/logs\/(?:(?:current|(?<previous>previous))(?<retry>\.insecure)?\.log|(?<rotated>rotated)\/[^/]+)$/,
      LOG,
    ],
    [/\/host_service_logs\/(?:[^/]+\/)?(?<unit>[^/]+)_service\.log$/, LOG],
    [/\/host_service_logs\/.+\.log$/, LOG],
    [/\/nodes\/(?<node>[^/]+)\/\k<node>_logs_(?<unit>[^/]+)$/, LOG],
    [/\/nodes\/(?<node>[^/]+)\/dmesg$/, { ...LOG, unit: 'kernel' }],
    [
      /\/static-pods\/kube-apiserver\/(?<node>[^/]+?)-(?:termination|startup)[^/]*\.log$/,
      ({ node }) => ({
        ...LOG,
        namespace: 'openshift-kube-apiserver',
        pod: `kube-apiserver-${node}`,
        container: 'kube-apiserver',
        node,
        rotated: true,
      }),
    ],
    [/\/timestamp$/, document('GatherTimestamp')],
    [/\/etcd_info\/member_list\.json$/, document('EtcdMemberList')],
    [/\/etcd_info\/endpoint_status\.json$/, document('EtcdEndpointStatus')],
    [/\/etcd_info\/endpoint_health\.json$/, document('EtcdEndpointHealth')],
    [/\/etcd_info\/alarm_list\.json$/, document('EtcdAlarmList')],
    [/\/monitoring\/(?:alerts|prometheus\/rules)\.json$/, document('PrometheusRules')],
    [
      /\/pod_network_connectivity_check\/[^/]+\.yaml$/,
      { ...OBJECTS, plural: 'podnetworkconnectivitychecks', group: 'controlplane.operator.openshift.io' },
    ],
    [/\/web_hooks\/(?<plural>[^/]+)\.yaml$/, { ...OBJECTS, group: 'admissionregistration.k8s.io' }],
    [/\/network_logs\/.*(?:ovnk_database_store|_[ns]bdb$|\.db$|\.stderr$)/, OTHER],
    [/\/network_logs\/(?!.*\.(?:tar|tgz)$)/, TEXT],
    // The Insights archives in here are older snapshots, which would contradict the gather.
    [/\/(?:insights-data|audit_logs|etcd_info|ingress_controllers)\//, OTHER],
    [/\/monitoring\/(?:(?:prometheus|alertmanager|metrics)\/.*(?:\.json|\.stderr|metrics)|[^/]+\.stderr)$/, OTHER],
    [
      /\/nodes\/(?:debug|[^/]+\/(?:sysinfo\.(?:tgz|log)|lscpu|lspci|proc_cmdline|ethtool_\w+|(?:\w+_affinities|pods_info|podresources)\.json))$/,
      OTHER,
    ],
    [/\/(?:event-filter\.html|aggregated-discovery-apis?\.yaml|(?:must-)?gather\.logs|version)$/, OTHER],
  ],
};
