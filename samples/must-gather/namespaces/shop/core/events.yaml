apiVersion: v1
items:
- apiVersion: v1
  count: 34
  firstTimestamp: '2025-03-04T11:25:40Z'
  involvedObject:
    kind: Pod
    name: checkout-5f6d7c8b9d-t8nrw
    namespace: shop
  kind: Event
  lastTimestamp: '2025-03-04T11:58:40Z'
  message: Back-off restarting failed container checkout
  metadata:
    creationTimestamp: '2025-01-01T00:00:00Z'
    name: event-35
    namespace: shop
  reason: BackOff
  type: Warning
kind: List
