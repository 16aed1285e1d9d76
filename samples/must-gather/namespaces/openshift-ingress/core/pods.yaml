apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: '2025-03-04T09:05:00Z'
    labels:
      app: router-default
    name: router-default-6c7f8d9b5c-b2hxl
    namespace: openshift-ingress
    ownerReferences:
    - controller: true
      kind: ReplicaSet
      name: router-default-6c7f8d9b5c
  spec:
    containers:
    - image: registry.example.test/router-default:4.16
      name: router
    nodeName: worker-0
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T09:05:00Z'
      status: 'True'
      type: Ready
    containerStatuses:
    - name: router
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2025-03-04T09:05:00Z'
    hostIP: 10.0.0.4
    phase: Running
    podIP: 10.128.6.10
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: '2025-03-04T11:21:30Z'
    labels:
      app: router-default
    name: router-default-6c7f8d9b5c-t8nrw
    namespace: openshift-ingress
    ownerReferences:
    - controller: true
      kind: ReplicaSet
      name: router-default-6c7f8d9b5c
  spec:
    containers:
    - image: registry.example.test/router-default:4.16
      name: router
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
      name: router
      ready: false
      restartCount: 9
      state:
        waiting:
          reason: CrashLoopBackOff
    hostIP: 10.0.0.5
    phase: Running
    podIP: 10.128.8.11
kind: List
