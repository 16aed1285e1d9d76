apiVersion: v1
items:
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfig
  metadata:
    creationTimestamp: '2025-03-04T11:14:02Z'
    labels:
      machineconfiguration.openshift.io/role: worker
    managedFields:
    - manager: kubectl-create
      operation: Update
      time: '2025-03-04T11:14:02Z'
    name: 99-worker-chrony
  spec:
    config:
      ignition:
        version: 3.2.0
kind: List
