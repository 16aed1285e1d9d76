apiVersion: v1
items:
- apiVersion: config.openshift.io/v1
  kind: ClusterOperator
  metadata:
    creationTimestamp: '2025-03-04T08:50:00Z'
    name: dns
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T09:20:00Z'
      status: 'True'
      type: Available
    - lastTransitionTime: '2025-03-04T09:20:00Z'
      status: 'False'
      type: Degraded
    - lastTransitionTime: '2025-03-04T09:22:00Z'
      status: 'False'
      type: Progressing
    versions:
    - name: operator
      version: 4.16.3
- apiVersion: config.openshift.io/v1
  kind: ClusterOperator
  metadata:
    creationTimestamp: '2025-03-04T08:50:00Z'
    name: etcd
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T09:20:00Z'
      status: 'True'
      type: Available
    - lastTransitionTime: '2025-03-04T09:20:00Z'
      status: 'False'
      type: Degraded
    - lastTransitionTime: '2025-03-04T09:22:00Z'
      status: 'False'
      type: Progressing
    versions:
    - name: operator
      version: 4.16.3
- apiVersion: config.openshift.io/v1
  kind: ClusterOperator
  metadata:
    creationTimestamp: '2025-03-04T08:50:00Z'
    name: kube-apiserver
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T09:20:00Z'
      status: 'True'
      type: Available
    - lastTransitionTime: '2025-03-04T09:20:00Z'
      status: 'False'
      type: Degraded
    - lastTransitionTime: '2025-03-04T09:22:00Z'
      status: 'False'
      type: Progressing
    versions:
    - name: operator
      version: 4.16.3
- apiVersion: config.openshift.io/v1
  kind: ClusterOperator
  metadata:
    creationTimestamp: '2025-03-04T08:50:00Z'
    name: machine-config
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T09:20:00Z'
      status: 'True'
      type: Available
    - lastTransitionTime: '2025-03-04T09:20:00Z'
      status: 'False'
      type: Degraded
    - lastTransitionTime: '2025-03-04T09:22:00Z'
      status: 'False'
      type: Progressing
    versions:
    - name: operator
      version: 4.16.3
- apiVersion: config.openshift.io/v1
  kind: ClusterOperator
  metadata:
    creationTimestamp: '2025-03-04T08:50:00Z'
    name: network
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T09:20:00Z'
      status: 'True'
      type: Available
    - lastTransitionTime: '2025-03-04T09:20:00Z'
      status: 'False'
      type: Degraded
    - lastTransitionTime: '2025-03-04T09:22:00Z'
      status: 'False'
      type: Progressing
    versions:
    - name: operator
      version: 4.16.3
- apiVersion: config.openshift.io/v1
  kind: ClusterOperator
  metadata:
    creationTimestamp: '2025-03-04T08:50:00Z'
    name: ingress
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T09:20:00Z'
      status: 'True'
      type: Available
    - lastTransitionTime: '2025-03-04T11:31:10Z'
      message: >-
        The "default" ingress controller reports Degraded=True:
        DeploymentReplicasAllAvailable=False (1/2 of replicas are available)
      reason: IngressDegraded
      status: 'True'
      type: Degraded
    - lastTransitionTime: '2025-03-04T09:22:00Z'
      status: 'False'
      type: Progressing
    versions:
    - name: operator
      version: 4.16.3
kind: List
