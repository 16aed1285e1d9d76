apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: '2025-03-04T09:05:00Z'
    labels:
      app: node-resolver
    name: node-resolver-m9vtc
    namespace: openshift-dns
    ownerReferences:
    - controller: true
      kind: DaemonSet
      name: node-resolver
  spec:
    containers:
    - image: registry.example.test/node-resolver:4.16
      name: resolver
    hostNetwork: true
    nodeName: worker-1
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T09:05:00Z'
      status: 'True'
      type: Ready
    containerStatuses:
    - name: resolver
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2025-03-04T09:05:00Z'
    hostIP: 10.0.0.5
    phase: Running
    podIP: 10.0.0.5
kind: List
