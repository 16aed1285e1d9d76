apiVersion: v1
items:
- apiVersion: config.openshift.io/v1
  kind: Network
  metadata:
    creationTimestamp: '2025-03-04T08:50:00Z'
    name: cluster
  status:
    networkType: OVNKubernetes
    serviceNetwork:
    - 172.30.0.0/16
kind: List
