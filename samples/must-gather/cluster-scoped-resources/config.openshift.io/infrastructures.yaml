apiVersion: v1
items:
- apiVersion: config.openshift.io/v1
  kind: Infrastructure
  metadata:
    creationTimestamp: '2025-03-04T08:50:00Z'
    name: cluster
  status:
    apiServerURL: https://api.demo.example.test:6443
    platformStatus:
      type: AWS
kind: List
