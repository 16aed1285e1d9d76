apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: '2025-03-04T08:50:00Z'
    labels:
      node-role.kubernetes.io/master: ''
    name: master-0
  status:
    addresses:
    - address: 10.0.0.1
      type: InternalIP
    conditions:
    - lastTransitionTime: '2025-03-04T08:50:00Z'
      message: kubelet is posting ready status
      reason: KubeletReady
      status: 'True'
      type: Ready
    nodeInfo:
      kubeletVersion: v1.29.6
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: '2025-03-04T08:50:00Z'
    labels:
      node-role.kubernetes.io/master: ''
    name: master-1
  status:
    addresses:
    - address: 10.0.0.2
      type: InternalIP
    conditions:
    - lastTransitionTime: '2025-03-04T08:50:00Z'
      message: kubelet is posting ready status
      reason: KubeletReady
      status: 'True'
      type: Ready
    nodeInfo:
      kubeletVersion: v1.29.6
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: '2025-03-04T08:50:00Z'
    labels:
      node-role.kubernetes.io/master: ''
    name: master-2
  status:
    addresses:
    - address: 10.0.0.3
      type: InternalIP
    conditions:
    - lastTransitionTime: '2025-03-04T08:50:00Z'
      message: kubelet is posting ready status
      reason: KubeletReady
      status: 'True'
      type: Ready
    nodeInfo:
      kubeletVersion: v1.29.6
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: '2025-03-04T08:50:00Z'
    labels:
      node-role.kubernetes.io/worker: ''
    name: worker-0
  status:
    addresses:
    - address: 10.0.0.4
      type: InternalIP
    conditions:
    - lastTransitionTime: '2025-03-04T08:50:00Z'
      message: kubelet is posting ready status
      reason: KubeletReady
      status: 'True'
      type: Ready
    nodeInfo:
      kubeletVersion: v1.29.6
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: '2025-03-04T08:50:00Z'
    labels:
      node-role.kubernetes.io/worker: ''
    name: worker-1
  status:
    addresses:
    - address: 10.0.0.5
      type: InternalIP
    conditions:
    - lastTransitionTime: '2025-03-04T11:21:00Z'
      message: kubelet is posting ready status
      reason: KubeletReady
      status: 'True'
      type: Ready
    nodeInfo:
      kubeletVersion: v1.29.6
kind: List
