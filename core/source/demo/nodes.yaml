# The demo cluster's machines. a100-3 is cordoned, and the H100s are set aside by a second taint.
apiVersion: v1
kind: Node
metadata:
  name: control-1
  labels:
    kubernetes.io/hostname: "control-1"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/zone: "east-a"
    node-role.kubernetes.io/control-plane: ""
spec:
  taints:
  - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
status:
  capacity: &offer {cpu: "8", memory: 32Gi, pods: "250"}
  allocatable: *offer
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: cpu-1
  labels:
    kubernetes.io/hostname: "cpu-1"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/zone: "east-a"
spec: {}
status:
  capacity: &offer {cpu: "32", memory: 128Gi, pods: "250"}
  allocatable: *offer
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: cpu-2
  labels:
    kubernetes.io/hostname: "cpu-2"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/zone: "east-b"
spec: {}
status:
  capacity: &offer {cpu: "32", memory: 128Gi, pods: "250"}
  allocatable: *offer
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: a100-1
  labels:
    kubernetes.io/hostname: "a100-1"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/zone: "east-a"
    nvidia.com/gpu.present: "true"
    nvidia.com/gpu.product: "NVIDIA-A100-SXM4-80GB"
    nvidia.com/gpu.count: "8"
    nvidia.com/gpu.memory: "81920"
spec:
  taints:
  - {key: nvidia.com/gpu, effect: NoSchedule}
status:
  capacity: &offer {cpu: "96", memory: 1024Gi, pods: "250", nvidia.com/gpu: "8", rdma/ib: "4"}
  allocatable: *offer
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: a100-2
  labels:
    kubernetes.io/hostname: "a100-2"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/zone: "east-b"
    nvidia.com/gpu.present: "true"
    nvidia.com/gpu.product: "NVIDIA-A100-SXM4-80GB"
    nvidia.com/gpu.count: "8"
    nvidia.com/gpu.memory: "81920"
spec:
  taints:
  - {key: nvidia.com/gpu, effect: NoSchedule}
status:
  capacity: &offer {cpu: "96", memory: 1024Gi, pods: "250", nvidia.com/gpu: "8", rdma/ib: "4"}
  allocatable: *offer
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: a100-3
  labels:
    kubernetes.io/hostname: "a100-3"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/zone: "east-b"
    nvidia.com/gpu.present: "true"
    nvidia.com/gpu.product: "NVIDIA-A100-SXM4-80GB"
    nvidia.com/gpu.count: "8"
    nvidia.com/gpu.memory: "81920"
spec:
  unschedulable: true
  taints:
  - {key: nvidia.com/gpu, effect: NoSchedule}
  - {key: node.kubernetes.io/unschedulable, effect: NoSchedule}
status:
  capacity: &offer {cpu: "96", memory: 1024Gi, pods: "250", nvidia.com/gpu: "8", rdma/ib: "4"}
  allocatable: *offer
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: h100-1
  labels:
    kubernetes.io/hostname: "h100-1"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/zone: "east-a"
    nvidia.com/gpu.present: "true"
    nvidia.com/gpu.product: "NVIDIA-H100-80GB-HBM3"
    nvidia.com/gpu.count: "8"
    nvidia.com/gpu.memory: "81559"
spec:
  taints:
  - {key: nvidia.com/gpu, effect: NoSchedule}
  - {key: pool, value: h100, effect: NoSchedule}
status:
  capacity: &offer {cpu: "128", memory: 2048Gi, pods: "250", nvidia.com/gpu: "8"}
  allocatable: *offer
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: h100-2
  labels:
    kubernetes.io/hostname: "h100-2"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/zone: "east-b"
    nvidia.com/gpu.present: "true"
    nvidia.com/gpu.product: "NVIDIA-H100-80GB-HBM3"
    nvidia.com/gpu.count: "8"
    nvidia.com/gpu.memory: "81559"
spec:
  taints:
  - {key: nvidia.com/gpu, effect: NoSchedule}
  - {key: pool, value: h100, effect: NoSchedule}
status:
  capacity: &offer {cpu: "128", memory: 2048Gi, pods: "250", nvidia.com/gpu: "8"}
  allocatable: *offer
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: mig-1
  labels:
    kubernetes.io/hostname: "mig-1"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/zone: "east-a"
    nvidia.com/gpu.present: "true"
    nvidia.com/gpu.product: "NVIDIA-A100-SXM4-80GB"
    nvidia.com/gpu.count: "2"
    nvidia.com/gpu.memory: "81920"
    nvidia.com/mig.strategy: "mixed"
    nvidia.com/mig.config: "course"
    nvidia.com/mig.config.state: "success"
    nvidia.com/mig-1g.10gb.memory: "9728"
    nvidia.com/mig-3g.40gb.memory: "40192"
spec:
  taints:
  - {key: nvidia.com/gpu, effect: NoSchedule}
status:
  capacity: &offer {cpu: "48", memory: 384Gi, pods: "250", nvidia.com/mig-1g.10gb: "7", nvidia.com/mig-3g.40gb: "2"}
  allocatable: *offer
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: l4-1
  labels:
    kubernetes.io/hostname: "l4-1"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/zone: "east-a"
    nvidia.com/gpu.present: "true"
    nvidia.com/gpu.product: "NVIDIA-L4"
    nvidia.com/gpu.count: "2"
    nvidia.com/gpu.memory: "23034"
    nvidia.com/gpu.replicas: "4"
    nvidia.com/gpu.sharing-strategy: "time-slicing"
    nvidia.com/device-plugin.config: "l4-shared"
spec:
  taints:
  - {key: nvidia.com/gpu, effect: NoSchedule}
status:
  capacity: &offer {cpu: "32", memory: 128Gi, pods: "250", nvidia.com/gpu.shared: "8"}
  allocatable: *offer
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: mi300-1
  labels:
    kubernetes.io/hostname: "mi300-1"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/zone: "east-b"
    amd.com/gpu.product-name: "AMD_Instinct_MI300X"
    amd.com/gpu.vram: "192G"
spec:
  taints:
  - {key: amd.com/gpu, effect: NoSchedule}
status:
  capacity: &offer {cpu: "96", memory: 1536Gi, pods: "250", amd.com/gpu: "8"}
  allocatable: *offer
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: gaudi-1
  labels:
    kubernetes.io/hostname: "gaudi-1"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/zone: "east-a"
spec:
  taints:
  - {key: habana.ai/gaudi, effect: NoSchedule}
status:
  capacity: &offer {cpu: "96", memory: 768Gi, pods: "250", habana.ai/gaudi: "8"}
  allocatable: *offer
  conditions: [{type: Ready, status: "True"}]
