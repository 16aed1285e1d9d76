apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: '2025-03-04T09:05:00Z'
    labels:
      app: etcd
    name: etcd-master-0
    namespace: openshift-etcd
    ownerReferences:
    - controller: true
      kind: Node
      name: master-0
  spec:
    containers:
    - image: registry.example.test/etcd:4.16
      name: etcd
    hostNetwork: true
    nodeName: master-0
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T09:05:00Z'
      status: 'True'
      type: Ready
    containerStatuses:
    - name: etcd
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2025-03-04T09:05:00Z'
    hostIP: 10.0.0.1
    phase: Running
    podIP: 10.0.0.1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: '2025-03-04T09:05:00Z'
    labels:
      app: etcd
    name: etcd-master-1
    namespace: openshift-etcd
    ownerReferences:
    - controller: true
      kind: Node
      name: master-1
  spec:
    containers:
    - image: registry.example.test/etcd:4.16
      name: etcd
    hostNetwork: true
    nodeName: master-1
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T09:05:00Z'
      status: 'True'
      type: Ready
    containerStatuses:
    - name: etcd
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2025-03-04T09:05:00Z'
    hostIP: 10.0.0.2
    phase: Running
    podIP: 10.0.0.2
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: '2025-03-04T09:05:00Z'
    labels:
      app: etcd
    name: etcd-master-2
    namespace: openshift-etcd
    ownerReferences:
    - controller: true
      kind: Node
      name: master-2
  spec:
    containers:
    - image: registry.example.test/etcd:4.16
      name: etcd
    hostNetwork: true
    nodeName: master-2
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T09:05:00Z'
      status: 'True'
      type: Ready
    containerStatuses:
    - name: etcd
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2025-03-04T09:05:00Z'
    hostIP: 10.0.0.3
    phase: Running
    podIP: 10.0.0.3
kind: List
