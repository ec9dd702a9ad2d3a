apiVersion: v1
kind: Node
metadata: {name: may-gpu-0, uid: node-may-gpu-0, creationTimestamp: '2026-09-15T22:00:00Z', labels: {kubernetes.io/hostname: may-gpu-0,
    nvidia.com/gpu.present: 'true', nvidia.com/gpu.count: '8'}}
status: {capacity: {cpu: '96', memory: 1024Gi, pods: '250', nvidia.com/gpu: '8'}, allocatable: {cpu: '96', memory: 1024Gi,
    pods: '250', nvidia.com/gpu: '8'}, conditions: [{type: Ready, status: 'True', reason: KubeletReady,
      lastTransitionTime: '2026-09-15T22:00:00Z', lastHeartbeatTime: '2026-11-17T10:00:00Z'}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: weather, uid: namespace-weather, creationTimestamp: '2026-09-15T22:00:00Z'}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: ResourceFlavor
metadata: {name: gpu, uid: resourceflavor-gpu, creationTimestamp: '2026-09-15T22:00:00Z'}
spec: {topologyName: hosts, nodeLabels: {nvidia.com/gpu.present: 'true'}}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: ClusterQueue
metadata: {name: shared, uid: clusterqueue-shared, creationTimestamp: '2026-09-15T22:00:00Z'}
spec: {namespaceSelector: {}, resourceGroups: [{coveredResources: [nvidia.com/gpu], flavors: [{name: gpu, resources: [
            {name: nvidia.com/gpu, nominalQuota: '32'}]}]}]}
status: {conditions: [{type: Active, status: 'True', lastTransitionTime: '2026-11-17T08:00:00Z', reason: Ready}]}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: LocalQueue
metadata: {name: main, namespace: weather, uid: localqueue-main, creationTimestamp: '2026-09-15T22:00:00Z'}
spec: {clusterQueue: shared}
status: {conditions: [{type: Active, status: 'True', lastTransitionTime: '2026-11-17T08:00:00Z', reason: Ready}]}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: Topology
metadata: {name: hosts, uid: topology-hosts, creationTimestamp: '2026-09-15T22:00:00Z'}
spec: {levels: [{nodeLabel: kubernetes.io/hostname}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: forecast, namespace: weather, uid: job-forecast, creationTimestamp: '2026-11-17T09:00:00Z', labels: {
    kueue.x-k8s.io/queue-name: main}}
spec: {suspend: false, parallelism: 3, completions: 3, template: {metadata: {annotations: {kueue.x-k8s.io/podset-slice-required-topology: kubernetes.io/hostname,
        kueue.x-k8s.io/podset-slice-size: '2'}}, spec: {restartPolicy: Never, containers: [{name: main,
          image: 'images.example.com/main:1', resources: {limits: {nvidia.com/gpu: '1'}, requests: {nvidia.com/gpu: '1'}}}],
      schedulingGates: [{name: kueue.x-k8s.io/topology}]}}}
status: {active: 3, ready: 2}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: Workload
metadata: {name: job-forecast-9c2, namespace: weather, uid: workload-job-forecast-9c2, creationTimestamp: '2026-11-17T09:00:00Z',
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: forecast, uid: job-forecast, controller: true}]}
spec: {active: true, queueName: main, podSets: [{name: main, count: 3, topologyRequest: {podSetSliceRequiredTopology: kubernetes.io/hostname,
        podSetSliceSize: 2}, template: {spec: {restartPolicy: Never, containers: [{name: main, image: 'images.example.com/main:1',
              resources: {limits: {nvidia.com/gpu: '1'}, requests: {nvidia.com/gpu: '1'}}}]}}}]}
status: {admission: {clusterQueue: shared, podSetAssignments: [{name: main, count: 3, flavors: {nvidia.com/gpu: gpu},
        resourceUsage: {nvidia.com/gpu: '3'}, topologyAssignment: {levels: [kubernetes.io/hostname], domains: [
            {values: [may-gpu-0], count: 2}]}}]}, conditions: [{type: QuotaReserved, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z',
      reason: QuotaReserved, message: Quota reserved in ClusterQueue shared}, {type: Admitted, status: 'True',
      lastTransitionTime: '2026-11-17T09:00:00Z', reason: Admitted, message: The workload is admitted}]}
---
apiVersion: v1
kind: Pod
metadata: {name: forecast-0, namespace: weather, uid: pod-forecast-0, creationTimestamp: '2026-11-17T09:00:00Z',
  labels: {kueue.x-k8s.io/podset: main}, annotations: {kueue.x-k8s.io/podset-slice-required-topology: kubernetes.io/hostname,
    kueue.x-k8s.io/podset-slice-size: '2', kueue.x-k8s.io/workload: job-forecast-9c2}, ownerReferences: [
    {apiVersion: batch/v1, kind: Job, name: forecast, uid: job-forecast, controller: true}]}
spec: {restartPolicy: Never, containers: [{name: main, image: 'images.example.com/main:1', resources: {limits: {
          nvidia.com/gpu: '1'}, requests: {nvidia.com/gpu: '1'}}}], nodeName: may-gpu-0}
status: {phase: Running, startTime: '2026-11-17T09:00:00Z', conditions: [{type: PodScheduled, status: 'True',
      lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Initialized, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'},
    {type: Ready, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'}], containerStatuses: [{
      name: main, ready: true, restartCount: 0, state: {running: {startedAt: '2026-11-17T09:01:00Z'}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: forecast-1, namespace: weather, uid: pod-forecast-1, creationTimestamp: '2026-11-17T09:00:00Z',
  labels: {kueue.x-k8s.io/podset: main}, annotations: {kueue.x-k8s.io/podset-slice-required-topology: kubernetes.io/hostname,
    kueue.x-k8s.io/podset-slice-size: '2', kueue.x-k8s.io/workload: job-forecast-9c2}, ownerReferences: [
    {apiVersion: batch/v1, kind: Job, name: forecast, uid: job-forecast, controller: true}]}
spec: {restartPolicy: Never, containers: [{name: main, image: 'images.example.com/main:1', resources: {limits: {
          nvidia.com/gpu: '1'}, requests: {nvidia.com/gpu: '1'}}}], nodeName: may-gpu-0}
status: {phase: Running, startTime: '2026-11-17T09:00:00Z', conditions: [{type: PodScheduled, status: 'True',
      lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Initialized, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'},
    {type: Ready, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'}], containerStatuses: [{
      name: main, ready: true, restartCount: 0, state: {running: {startedAt: '2026-11-17T09:01:00Z'}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: forecast-2, namespace: weather, uid: pod-forecast-2, creationTimestamp: '2026-11-17T09:00:00Z',
  labels: {kueue.x-k8s.io/podset: main}, annotations: {kueue.x-k8s.io/podset-slice-required-topology: kubernetes.io/hostname,
    kueue.x-k8s.io/podset-slice-size: '2', kueue.x-k8s.io/workload: job-forecast-9c2}, ownerReferences: [
    {apiVersion: batch/v1, kind: Job, name: forecast, uid: job-forecast, controller: true}]}
spec: {restartPolicy: Never, containers: [{name: main, image: 'images.example.com/main:1', resources: {limits: {
          nvidia.com/gpu: '1'}, requests: {nvidia.com/gpu: '1'}}}], schedulingGates: [{name: kueue.x-k8s.io/topology}]}
status: {phase: Pending, conditions: [{type: PodScheduled, status: 'False', lastTransitionTime: '2026-11-17T09:00:00Z',
      reason: SchedulingGated, message: Scheduling is blocked due to non-empty scheduling gates}]}
