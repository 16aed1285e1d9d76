version: 1
rules:
  - id: shop/config-list-failed
    message: failed to list ConfigMaps
    pattern: 'failed to list ConfigMaps: Get "https://(?P<address>[^/]+)'
    role: symptom
    title: "{pod} cannot read its configuration from {address}"
    component: Shop team
    bug: https://bugs.example.test/1234
    explains:
      - { id: workload/crash-loop, scope: pod, within: 10m }
    next:
      - command: oc -n {namespace} describe pod {pod}
        why: shows where it runs
    samples:
      - 'F0304 10:00:00.000000 1 main.go:67] failed to list ConfigMaps: Get "https://172.30.0.1:443/api": EOF'
