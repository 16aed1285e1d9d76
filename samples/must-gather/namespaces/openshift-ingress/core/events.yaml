apiVersion: v1
items:
- apiVersion: v1
  count: 34
  firstTimestamp: '2025-03-04T11:25:40Z'
  involvedObject:
    kind: Pod
    name: router-default-6c7f8d9b5c-t8nrw
    namespace: openshift-ingress
  kind: Event
  lastTimestamp: '2025-03-04T11:58:40Z'
  message: Back-off restarting failed container router
  metadata:
    creationTimestamp: '2025-01-01T00:00:00Z'
    name: event-32
    namespace: openshift-ingress
  reason: BackOff
  type: Warning
kind: List
