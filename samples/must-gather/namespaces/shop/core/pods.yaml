apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: '2025-03-04T09:05:00Z'
    labels:
      app: checkout
    name: checkout-5f6d7c8b9d-b2hxl
    namespace: shop
    ownerReferences:
    - controller: true
      kind: ReplicaSet
      name: checkout-5f6d7c8b9d
  spec:
    containers:
    - image: registry.example.test/checkout:4.16
      name: checkout
    nodeName: worker-0
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T09:05:00Z'
      status: 'True'
      type: Ready
    containerStatuses:
    - name: checkout
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2025-03-04T09:05:00Z'
    hostIP: 10.0.0.4
    phase: Running
    podIP: 10.128.6.17
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: '2025-03-04T11:21:30Z'
    labels:
      app: checkout
    name: checkout-5f6d7c8b9d-t8nrw
    namespace: shop
    ownerReferences:
    - controller: true
      kind: ReplicaSet
      name: checkout-5f6d7c8b9d
  spec:
    containers:
    - image: registry.example.test/checkout:4.16
      name: checkout
    nodeName: worker-1
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T11:25:10Z'
      status: 'False'
      type: Ready
    containerStatuses:
    - lastState:
        terminated:
          exitCode: 1
          finishedAt: '2025-03-04T11:58:00Z'
          reason: Error
          startedAt: '2025-03-04T11:57:30Z'
      name: checkout
      ready: false
      restartCount: 9
      state:
        waiting:
          reason: CrashLoopBackOff
    hostIP: 10.0.0.5
    phase: Running
    podIP: 10.128.8.18
kind: List
