# imaging borrows from life-sciences, vision/sweep waits, and genomics has no default queue.
apiVersion: v1
kind: ConfigMap
metadata: {name: kueue-manager-config, namespace: kueue-system}
data:
  controller_manager_config.yaml: |
    apiVersion: config.kueue.x-k8s.io/v1beta2
    kind: Configuration
    fairSharing:
      preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: a100}
spec:
  nodeLabels: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: h100}
spec:
  nodeLabels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  - {key: pool, operator: Equal, value: h100, effect: NoSchedule}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: imaging}
spec:
  namespaceSelector: {}
  cohortName: research
  resourceGroups:
  - coveredResources: [cpu, memory, nvidia.com/gpu]
    flavors:
    - name: a100
      resources:
      - {name: cpu, nominalQuota: "64"}
      - {name: memory, nominalQuota: 512Gi}
      - {name: nvidia.com/gpu, nominalQuota: "2"}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: life-sciences}
spec:
  namespaceSelector: {}
  cohortName: research
  preemption: {reclaimWithinCohort: Any}
  resourceGroups:
  - coveredResources: [cpu, memory, nvidia.com/gpu]
    flavors:
    - name: a100
      resources:
      - {name: cpu, nominalQuota: "64"}
      - {name: memory, nominalQuota: 512Gi}
      - {name: nvidia.com/gpu, nominalQuota: "6"}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: llm}
spec:
  namespaceSelector: {}
  resourceGroups:
  - coveredResources: [cpu, memory, nvidia.com/gpu]
    flavors:
    - name: h100
      resources:
      - {name: cpu, nominalQuota: "192"}
      - {name: memory, nominalQuota: 3Ti}
      - {name: nvidia.com/gpu, nominalQuota: "12"}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: training
  namespace: vision
  annotations: {kueue.x-k8s.io/default-queue: "true"}
spec: {clusterQueue: imaging}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: batch
  namespace: genomics
spec: {clusterQueue: life-sciences}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: training
  namespace: language
  annotations: {kueue.x-k8s.io/default-queue: "true"}
spec: {clusterQueue: llm}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  name: job-augment-4be07
  namespace: vision
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: augment, controller: true}]
spec:
  maximumExecutionTimeSeconds: 28800
  queueName: training
  priority: 0
  podSets:
  - name: main
    count: 1
    template:
      spec:
        containers:
        - name: main
          image: images.example.com/ml/pytorch:2026.1
          resources: {limits: {cpu: "32", memory: 256Gi, nvidia.com/gpu: "4"}}
status:
  admission:
    clusterQueue: imaging
    podSetAssignments:
    - name: main
      flavors: {cpu: a100, memory: a100, nvidia.com/gpu: a100}
      resourceUsage: {cpu: "32", memory: 256Gi, nvidia.com/gpu: "4"}
  conditions:
  - {type: QuotaReserved, status: "True", message: Quota reserved in ClusterQueue imaging}
  - type: Admitted
    status: "True"
    message: The workload is admitted
    lastTransitionTime: "2026-03-10T04:10:00Z"
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  name: job-fold-91c3a
  namespace: genomics
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: fold, controller: true}]
spec:
  queueName: batch
  priority: 0
  podSets:
  - name: main
    count: 1
    template:
      spec:
        containers:
        - name: main
          image: images.example.com/ml/pytorch:2026.1
          resources: {limits: {cpu: "16", memory: 128Gi, nvidia.com/gpu: "2"}}
status:
  admission:
    clusterQueue: life-sciences
    podSetAssignments:
    - name: main
      flavors: {cpu: a100, memory: a100, nvidia.com/gpu: a100}
      resourceUsage: {cpu: "16", memory: 128Gi, nvidia.com/gpu: "2"}
  conditions:
  - {type: QuotaReserved, status: "True", message: Quota reserved in ClusterQueue life-sciences}
  - {type: Admitted, status: "True", message: The workload is admitted}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  name: job-pretrain-d02f8
  namespace: language
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain, controller: true}]
spec:
  queueName: training
  priority: 0
  podSets:
  - name: main
    count: 1
    template:
      spec:
        containers:
        - name: main
          image: images.example.com/ml/pytorch:2026.1
          resources: {limits: {cpu: "64", memory: 1Ti, nvidia.com/gpu: "8"}}
status:
  admission:
    clusterQueue: llm
    podSetAssignments:
    - name: main
      flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}
      resourceUsage: {cpu: "64", memory: 1Ti, nvidia.com/gpu: "8"}
  conditions:
  - {type: QuotaReserved, status: "True", message: Quota reserved in ClusterQueue llm}
  - {type: Admitted, status: "True", message: The workload is admitted}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  name: job-sweep-7a5e1
  namespace: vision
  creationTimestamp: "2026-03-10T08:50:00Z"
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: sweep, controller: true}]
spec:
  queueName: training
  priority: 0
  podSets:
  - name: main
    count: 2
    template:
      spec:
        containers:
        - name: main
          image: images.example.com/ml/pytorch:2026.1
          resources: {limits: {cpu: "8", memory: 64Gi, nvidia.com/gpu: "2"}}
status:
  conditions:
  - type: QuotaReserved
    status: "False"
    reason: Pending
    message: "couldn't assign flavors to pod set main: insufficient unused quota for nvidia.com/gpu in flavor a100, 2 more needed"
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: WorkloadPriorityClass
metadata: {name: urgent}
value: 1000
