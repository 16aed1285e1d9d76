apiVersion: v1
items:
- apiVersion: v1
  count: 1
  firstTimestamp: '2025-03-04T11:16:00Z'
  involvedObject:
    kind: Node
    name: worker-1
  kind: Event
  lastTimestamp: '2025-03-04T11:16:00Z'
  message: Cordoned node to apply update
  metadata:
    creationTimestamp: '2025-01-01T00:00:00Z'
    name: event-16
    namespace: default
  reason: Cordon
  type: Warning
- apiVersion: v1
  count: 1
  firstTimestamp: '2025-03-04T11:16:00Z'
  involvedObject:
    kind: Node
    name: worker-1
  kind: Event
  lastTimestamp: '2025-03-04T11:16:00Z'
  message: Draining node to update config.
  metadata:
    creationTimestamp: '2025-01-01T00:00:00Z'
    name: event-17
    namespace: default
  reason: Drain
  type: Warning
- apiVersion: v1
  count: 1
  firstTimestamp: '2025-03-04T11:16:00Z'
  involvedObject:
    kind: Node
    name: worker-1
  kind: Event
  lastTimestamp: '2025-03-04T11:16:00Z'
  message: 'Node worker-1 status is now: NodeNotSchedulable'
  metadata:
    creationTimestamp: '2025-01-01T00:00:00Z'
    name: event-18
    namespace: default
  reason: NodeNotSchedulable
  type: Warning
- apiVersion: v1
  count: 1
  firstTimestamp: '2025-03-04T11:16:00Z'
  involvedObject:
    kind: Node
    name: worker-1
  kind: Event
  lastTimestamp: '2025-03-04T11:16:00Z'
  message: Node will reboot into config rendered-worker-2
  metadata:
    creationTimestamp: '2025-01-01T00:00:00Z'
    name: event-19
    namespace: default
  reason: Reboot
  type: Warning
- apiVersion: v1
  count: 1
  firstTimestamp: '2025-03-04T11:21:00Z'
  involvedObject:
    kind: Node
    name: worker-1
  kind: Event
  lastTimestamp: '2025-03-04T11:21:00Z'
  message: 'Node worker-1 has been rebooted, boot id: 4f1d'
  metadata:
    creationTimestamp: '2025-01-01T00:00:00Z'
    name: event-20
    namespace: default
  reason: Rebooted
  type: Warning
- apiVersion: v1
  count: 1
  firstTimestamp: '2025-03-04T11:21:00Z'
  involvedObject:
    kind: Node
    name: worker-1
  kind: Event
  lastTimestamp: '2025-03-04T11:21:00Z'
  message: 'Node worker-1 status is now: NodeReady'
  metadata:
    creationTimestamp: '2025-01-01T00:00:00Z'
    name: event-21
    namespace: default
  reason: NodeReady
  type: Warning
- apiVersion: v1
  count: 1
  firstTimestamp: '2025-03-04T11:21:00Z'
  involvedObject:
    kind: Node
    name: worker-1
  kind: Event
  lastTimestamp: '2025-03-04T11:21:00Z'
  message: Update completed for config rendered-worker-2 and node has been uncordoned
  metadata:
    creationTimestamp: '2025-01-01T00:00:00Z'
    name: event-22
    namespace: default
  reason: Uncordon
  type: Warning
- apiVersion: v1
  count: 1
  firstTimestamp: '2025-03-04T11:21:00Z'
  involvedObject:
    kind: Node
    name: worker-1
  kind: Event
  lastTimestamp: '2025-03-04T11:21:00Z'
  message: 'Node worker-1 status is now: NodeSchedulable'
  metadata:
    creationTimestamp: '2025-01-01T00:00:00Z'
    name: event-23
    namespace: default
  reason: NodeSchedulable
  type: Warning
kind: List
