apiVersion: v1
kind: Node
metadata: {name: haw-gpu-0, uid: node-haw-gpu-0, creationTimestamp: '2026-09-15T22:00:00Z', labels: {kubernetes.io/hostname: haw-gpu-0,
    nvidia.com/gpu.present: 'true', nvidia.com/gpu.count: '8'}}
status: {capacity: {cpu: '96', memory: 1024Gi, pods: '250', nvidia.com/gpu: '8'}, allocatable: {cpu: '96', memory: 1024Gi,
    pods: '250', nvidia.com/gpu: '8'}, conditions: [{type: Ready, status: 'True', reason: KubeletReady,
      lastTransitionTime: '2026-09-15T22:00:00Z', lastHeartbeatTime: '2026-11-17T10:00:00Z'}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: ci, uid: namespace-ci, creationTimestamp: '2026-09-15T22:00:00Z'}
---
apiVersion: v1
kind: Pod
metadata: {name: small-0, namespace: ci, uid: pod-small-0, creationTimestamp: '2026-11-17T09:00:00Z'}
spec: {containers: [{name: main, image: 'images.example.com/main:1', resources: {limits: {nvidia.com/gpu: '1'},
        requests: {nvidia.com/gpu: '1'}}}], nodeName: haw-gpu-0}
status: {phase: Running, startTime: '2026-11-17T09:00:00Z', conditions: [{type: PodScheduled, status: 'True',
      lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Initialized, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'},
    {type: Ready, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'}], containerStatuses: [{
      name: main, ready: true, restartCount: 0, state: {running: {startedAt: '2026-11-17T09:01:00Z'}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: small-1, namespace: ci, uid: pod-small-1, creationTimestamp: '2026-11-17T09:00:00Z'}
spec: {containers: [{name: main, image: 'images.example.com/main:1', resources: {limits: {nvidia.com/gpu: '1'},
        requests: {nvidia.com/gpu: '1'}}}], nodeName: haw-gpu-0}
status: {phase: Running, startTime: '2026-11-17T09:00:00Z', conditions: [{type: PodScheduled, status: 'True',
      lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Initialized, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'},
    {type: Ready, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'}], containerStatuses: [{
      name: main, ready: true, restartCount: 0, state: {running: {startedAt: '2026-11-17T09:01:00Z'}}}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: kernels, namespace: ci, uid: job-kernels, creationTimestamp: '2026-11-17T09:50:00Z'}
spec: {backoffLimit: 2, template: {spec: {restartPolicy: Never, containers: [{name: main, image: 'images.example.com/main:1',
          resources: {limits: {nvidia.com/gpu: '4'}, requests: {nvidia.com/gpu: '4'}}}]}}}
status: {failed: 3, conditions: [{type: Failed, status: 'True', lastTransitionTime: '2026-11-17T09:53:00Z', reason: BackoffLimitExceeded,
      message: Job has reached the specified backoff limit}]}
---
apiVersion: v1
kind: Pod
metadata: {name: kernels-x0, namespace: ci, uid: pod-kernels-x0, creationTimestamp: '2026-11-17T09:50:00Z', ownerReferences: [
    {apiVersion: batch/v1, kind: Job, name: kernels, uid: job-kernels, controller: true}]}
spec: {restartPolicy: Never, containers: [{name: main, image: 'images.example.com/main:1', resources: {limits: {
          nvidia.com/gpu: '4'}, requests: {nvidia.com/gpu: '4'}}}], nodeName: haw-gpu-0}
status: {phase: Failed, reason: TopologyAffinityError, message: 'Pod was rejected: Resources cannot be allocated
    with Topology locality', startTime: '2026-11-17T09:50:00Z'}
---
apiVersion: v1
kind: Event
metadata: {name: kernels-x0.1, namespace: ci}
involvedObject: {apiVersion: v1, kind: Pod, name: kernels-x0, namespace: ci, uid: pod-kernels-x0}
type: Warning
reason: TopologyAffinityError
message: Resources cannot be allocated with Topology locality
count: 1
firstTimestamp: '2026-11-17T09:50:00Z'
lastTimestamp: '2026-11-17T09:50:00Z'
---
apiVersion: v1
kind: Pod
metadata: {name: kernels-x1, namespace: ci, uid: pod-kernels-x1, creationTimestamp: '2026-11-17T09:51:00Z', ownerReferences: [
    {apiVersion: batch/v1, kind: Job, name: kernels, uid: job-kernels, controller: true}]}
spec: {restartPolicy: Never, containers: [{name: main, image: 'images.example.com/main:1', resources: {limits: {
          nvidia.com/gpu: '4'}, requests: {nvidia.com/gpu: '4'}}}], nodeName: haw-gpu-0}
status: {phase: Failed, reason: TopologyAffinityError, message: 'Pod was rejected: Resources cannot be allocated
    with Topology locality', startTime: '2026-11-17T09:51:00Z'}
---
apiVersion: v1
kind: Event
metadata: {name: kernels-x1.2, namespace: ci}
involvedObject: {apiVersion: v1, kind: Pod, name: kernels-x1, namespace: ci, uid: pod-kernels-x1}
type: Warning
reason: TopologyAffinityError
message: Resources cannot be allocated with Topology locality
count: 1
firstTimestamp: '2026-11-17T09:51:00Z'
lastTimestamp: '2026-11-17T09:51:00Z'
---
apiVersion: v1
kind: Pod
metadata: {name: kernels-x2, namespace: ci, uid: pod-kernels-x2, creationTimestamp: '2026-11-17T09:52:00Z', ownerReferences: [
    {apiVersion: batch/v1, kind: Job, name: kernels, uid: job-kernels, controller: true}]}
spec: {restartPolicy: Never, containers: [{name: main, image: 'images.example.com/main:1', resources: {limits: {
          nvidia.com/gpu: '4'}, requests: {nvidia.com/gpu: '4'}}}], nodeName: haw-gpu-0}
status: {phase: Failed, reason: TopologyAffinityError, message: 'Pod was rejected: Resources cannot be allocated
    with Topology locality', startTime: '2026-11-17T09:52:00Z'}
---
apiVersion: v1
kind: Event
metadata: {name: kernels-x2.3, namespace: ci}
involvedObject: {apiVersion: v1, kind: Pod, name: kernels-x2, namespace: ci, uid: pod-kernels-x2}
type: Warning
reason: TopologyAffinityError
message: Resources cannot be allocated with Topology locality
count: 1
firstTimestamp: '2026-11-17T09:52:00Z'
lastTimestamp: '2026-11-17T09:52:00Z'
