# rtx-1 has no device plugin: its GPUs come through DRA, and vision/render holds two of them.
apiVersion: v1
kind: Node
metadata:
  name: rtx-1
  labels:
    kubernetes.io/hostname: "rtx-1"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/zone: "east-b"
    nvidia.com/gpu.present: "true"
    nvidia.com/gpu.product: "NVIDIA-L40S"
    nvidia.com/gpu.count: "4"
    nvidia.com/gpu.memory: "46068"
    nvidia.com/gpu.deploy.device-plugin: "false"
spec:
  taints:
  - {key: nvidia.com/gpu, effect: NoSchedule}
status:
  capacity: &offer {cpu: "48", memory: 384Gi, pods: "250"}
  allocatable: *offer
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec:
  selectors:
  - cel:
      expression: device.driver == 'gpu.nvidia.com' && device.attributes['gpu.nvidia.com'].type == 'gpu'
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: rtx-1-gpu.nvidia.com-5xk2w}
spec:
  driver: gpu.nvidia.com
  nodeName: rtx-1
  pool: {name: rtx-1, generation: 1, resourceSliceCount: 1}
  devices:
  - name: gpu-0
    attributes:
      type: {string: gpu}
      productName: {string: NVIDIA L40S}
      resource.kubernetes.io/pcieRoot: {string: "pci0000:16"}
    capacity: {memory: {value: 46068Mi}}
  - name: gpu-1
    attributes:
      type: {string: gpu}
      productName: {string: NVIDIA L40S}
      resource.kubernetes.io/pcieRoot: {string: "pci0000:16"}
    capacity: {memory: {value: 46068Mi}}
  - name: gpu-2
    attributes:
      type: {string: gpu}
      productName: {string: NVIDIA L40S}
      resource.kubernetes.io/pcieRoot: {string: "pci0000:97"}
    capacity: {memory: {value: 46068Mi}}
  - name: gpu-3
    attributes:
      type: {string: gpu}
      productName: {string: NVIDIA L40S}
      resource.kubernetes.io/pcieRoot: {string: "pci0000:97"}
    capacity: {memory: {value: 46068Mi}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu-pair, namespace: vision}
spec:
  spec:
    devices:
      requests:
      - name: gpus
        exactly:
          deviceClassName: gpu.nvidia.com
          count: 2
          selectors:
          - cel:
              expression: device.capacity['gpu.nvidia.com'].memory.isGreaterThan(quantity('40Gi'))
      constraints: [{matchAttribute: resource.kubernetes.io/pcieRoot}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata:
  name: render-0-pair-7wq4n
  namespace: vision
  ownerReferences: [{apiVersion: v1, kind: Pod, name: render-0, controller: true}]
spec:
  devices:
    requests:
    - name: gpus
      exactly:
        deviceClassName: gpu.nvidia.com
        count: 2
        selectors:
        - cel:
            expression: device.capacity['gpu.nvidia.com'].memory.isGreaterThan(quantity('40Gi'))
    constraints: [{matchAttribute: resource.kubernetes.io/pcieRoot}]
status:
  allocation:
    devices:
      results:
      - {request: gpus, driver: gpu.nvidia.com, pool: rtx-1, device: gpu-0}
      - {request: gpus, driver: gpu.nvidia.com, pool: rtx-1, device: gpu-1}
    nodeSelector:
      nodeSelectorTerms:
      - matchFields: [{key: metadata.name, operator: In, values: [rtx-1]}]
  reservedFor: [{resource: pods, name: render-0}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: render, namespace: vision}
spec:
  replicas: 1
  selector: {matchLabels: {app: render}}
  template:
    metadata: {labels: {app: render}}
    spec:
      containers:
      - name: main
        image: images.example.com/ml/pytorch:2026.1
        resources: {requests: {cpu: "8", memory: 32Gi}, claims: [{name: pair}]}
      resourceClaims: [{name: pair, resourceClaimTemplateName: gpu-pair}]
      tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
---
apiVersion: v1
kind: Pod
metadata:
  name: render-0
  namespace: vision
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: render, controller: true}]
  labels: {app: render}
spec:
  nodeName: rtx-1
  containers:
  - name: main
    image: images.example.com/ml/pytorch:2026.1
    resources: {requests: {cpu: "8", memory: 32Gi}, claims: [{name: pair}]}
  resourceClaims: [{name: pair, resourceClaimTemplateName: gpu-pair}]
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
status:
  phase: Running
  resourceClaimStatuses: [{name: pair, resourceClaimName: render-0-pair-7wq4n}]
