# One node shared by MPS, and one whose MIG slices are time-sliced.
apiVersion: v1
kind: Node
metadata:
  name: mps-1
  labels: {nvidia.com/gpu.product: NVIDIA-L4-SHARED, nvidia.com/gpu.count: "1", nvidia.com/gpu.replicas: "4", nvidia.com/gpu.sharing-strategy: mps, nvidia.com/gpu.memory: "23034"}
status:
  allocatable: {cpu: "32", memory: 128Gi, pods: "250", nvidia.com/gpu: "4"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: mig-1
  labels:
    nvidia.com/mig.strategy: mixed
    nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB
    nvidia.com/gpu.replicas: "0"
    nvidia.com/gpu.sharing-strategy: none
    nvidia.com/mig-1g.5gb.count: "7"
    nvidia.com/mig-1g.5gb.replicas: "2"
    nvidia.com/mig-1g.5gb.sharing-strategy: time-slicing
    nvidia.com/mig-1g.5gb.memory: "4864"
status:
  allocatable: {cpu: "32", memory: 128Gi, pods: "250", nvidia.com/mig-1g.5gb: "14"}
  conditions: [{type: Ready, status: "True"}]
