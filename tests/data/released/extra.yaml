# Read beside the demo's files: what makes optional keys appear and lists hold something.
apiVersion: infrastructure.opendatahub.io/v1
kind: HardwareProfile
metadata:
  name: placed
  namespace: redhat-ods-applications
  annotations: {opendatahub.io/dashboard-feature-visibility: '["workbench"]'}
spec:
  identifiers:
  - {identifier: cpu, displayName: CPU, resourceType: CPU, minCount: 1, defaultCount: 2, maxCount: 4}
  - {identifier: nvidia.com/gpu, displayName: GPU, resourceType: Accelerator, minCount: 1, defaultCount: 1}
  scheduling:
    type: Node
    node:
      nodeSelector: {pool: none}
      tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]
---
apiVersion: infrastructure.opendatahub.io/v1
kind: HardwareProfile
metadata: {name: queued, namespace: redhat-ods-applications}
spec:
  identifiers:
  - {identifier: nvidia.com/gpu, displayName: GPU, resourceType: Accelerator, minCount: 1, defaultCount: 1}
  scheduling: {type: Queue, kueue: {localQueueName: batch}}
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: odd
  annotations:
    opendatahub.io/recommended-accelerators: '[broken'
    opendatahub.io/runtime-version: v1
    opendatahub.io/model-type: '["predictive"]'
spec:
  containers: [{name: kserve-container, image: images.example.com/odd:1}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: limited}
spec:
  cohortName: other
  resourceGroups:
  - coveredResources: [nvidia.com/gpu]
    flavors:
    - name: missing
      resources: [{name: nvidia.com/gpu, nominalQuota: 4, borrowingLimit: 2, lendingLimit: 1}]
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 1000000
---
apiVersion: v1
kind: Node
metadata: {name: gpu1}
status: {allocatable: {cpu: 1, memory: 1Gi, pods: 10}}
