# NVIDIA's GPU operator. mig-1 has the layout "course", and l4-1 the key "l4-shared".
apiVersion: nvidia.com/v1
kind: ClusterPolicy
metadata: {name: gpu-cluster-policy}
spec:
  mig: {strategy: mixed}
  migManager:
    config: {name: mig-layouts}
  devicePlugin:
    config: {name: device-plugin-configs}
status: {namespace: nvidia-gpu-operator, state: ready}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: mig-layouts, namespace: nvidia-gpu-operator}
data:
  config.yaml: |
    version: v1
    mig-configs:
      all-disabled:
      - {devices: all, mig-enabled: false}
      all-1g.10gb:
      - {devices: all, mig-enabled: true, mig-devices: {1g.10gb: 7}}
      all-1g.20gb:
      - {devices: all, mig-enabled: true, mig-devices: {1g.20gb: 4}}
      all-2g.20gb:
      - {devices: all, mig-enabled: true, mig-devices: {2g.20gb: 3}}
      all-3g.40gb:
      - {devices: all, mig-enabled: true, mig-devices: {3g.40gb: 2}}
      all-4g.40gb:
      - {devices: all, mig-enabled: true, mig-devices: {4g.40gb: 1}}
      all-7g.80gb:
      - {devices: all, mig-enabled: true, mig-devices: {7g.80gb: 1}}
      all-balanced:
      - {devices: all, mig-enabled: true, mig-devices: {1g.10gb: 2, 2g.20gb: 1, 3g.40gb: 1}}
      course:
      - {devices: [0], mig-enabled: true, mig-devices: {1g.10gb: 7}}
      - {devices: [1], mig-enabled: true, mig-devices: {3g.40gb: 2}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: device-plugin-configs, namespace: nvidia-gpu-operator}
data:
  l4-shared: |
    version: v1
    sharing:
      timeSlicing:
        renameByDefault: true
        resources:
        - {name: nvidia.com/gpu, replicas: 4}
