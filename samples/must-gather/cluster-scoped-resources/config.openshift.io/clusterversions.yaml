apiVersion: v1
items:
- apiVersion: config.openshift.io/v1
  kind: ClusterVersion
  metadata:
    creationTimestamp: '2025-03-04T08:45:00Z'
    name: version
  status:
    conditions:
    - lastTransitionTime: '2025-03-04T09:25:00Z'
      message: Done applying 4.16.3
      status: 'True'
      type: Available
    - lastTransitionTime: '2025-03-04T09:25:00Z'
      message: Cluster version is 4.16.3
      status: 'False'
      type: Progressing
    desired:
      version: 4.16.3
    history:
    - completionTime: '2025-03-04T09:25:00Z'
      startedTime: '2025-03-04T08:45:00Z'
      state: Completed
      version: 4.16.3
kind: List
