# Things that are stuck, each for another reason. None of them holds an accelerator.
apiVersion: batch/v1
kind: Job
metadata: {name: distil, namespace: language, creationTimestamp: "2026-03-10T08:50:00Z"}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: images.example.com/ml/pytorch:2026.1
        resources: {limits: {cpu: "32", memory: 256Gi, nvidia.com/gpu: "8"}}
      tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      - {key: pool, operator: Equal, value: h100, effect: NoSchedule}
status: {active: 1}
---
apiVersion: v1
kind: Pod
metadata:
  name: distil-m3x7q
  namespace: language
  creationTimestamp: "2026-03-10T08:50:00Z"
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: distil, controller: true}]
spec:
  restartPolicy: Never
  containers:
  - name: main
    image: images.example.com/ml/pytorch:2026.1
    resources: {limits: {cpu: "32", memory: 256Gi, nvidia.com/gpu: "8"}}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  - {key: pool, operator: Equal, value: h100, effect: NoSchedule}
status:
  phase: Pending
---
apiVersion: v1
kind: Event
metadata: {name: distil-m3x7q.1, namespace: language}
involvedObject: {kind: Pod, name: distil-m3x7q, namespace: language}
type: Warning
reason: FailedScheduling
message: '0/12 nodes are available: 1 node(s) were unschedulable, 3 node(s) had untolerated taint(s), 8 Insufficient nvidia.com/gpu.'
count: 9
firstTimestamp: "2026-03-10T08:50:00Z"
lastTimestamp: "2026-03-10T09:28:00Z"
---
apiVersion: v1
kind: Pod
metadata:
  name: speech-lab-0
  namespace: teaching
  creationTimestamp: "2026-03-10T08:50:00Z"
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: speech-lab, controller: true}]
  annotations: {opendatahub.io/accelerator-name: gaudi}
spec:
  containers:
  - name: main
    image: images.example.com/ml/pytorch:2026.1
    resources: {limits: {cpu: "4", memory: 32Gi, habana.ai/gaudi: "1"}}
  tolerations:
  - {key: habana.ai/guadi, operator: Exists, effect: NoSchedule}
status:
  phase: Pending
---
apiVersion: v1
kind: Pod
metadata:
  name: viewer-0
  namespace: vision
  creationTimestamp: "2026-03-10T08:50:00Z"
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: viewer, controller: true}]
spec:
  nodeName: cpu-2
  containers:
  - name: main
    image: images.example.com/ml/viewer:2024.2
    resources: {limits: {cpu: "1", memory: 2Gi}}
status:
  phase: Pending
  containerStatuses:
  - {name: main, state: {waiting: {reason: ImagePullBackOff}}}
---
apiVersion: v1
kind: Event
metadata: {name: viewer-0.1, namespace: vision}
involvedObject: {kind: Pod, name: viewer-0, namespace: vision}
type: Warning
reason: Failed
message: 'Failed to pull image "images.example.com/ml/viewer:2024.2": reading manifest 2024.2: manifest unknown'
count: 6
firstTimestamp: "2026-03-10T08:50:00Z"
lastTimestamp: "2026-03-10T09:28:00Z"
---
apiVersion: v1
kind: Pod
metadata:
  name: indexer-0
  namespace: genomics
  creationTimestamp: "2026-03-10T08:50:00Z"
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: indexer, controller: true}]
  annotations:
    gpuadm/demo-log: |
      reading the reference genome
      loaded 12 of 24 chromosomes, 2.1 GiB in use
      loaded 22 of 24 chromosomes, 3.9 GiB in use
spec:
  nodeName: cpu-2
  containers:
  - name: main
    image: images.example.com/ml/tools:3
    resources: {limits: {cpu: "2", memory: 4Gi}}
status:
  phase: Running
  conditions: [{type: Ready, status: "False", reason: ContainersNotReady}]
  containerStatuses:
  - name: main
    restartCount: 7
    state: {waiting: {reason: CrashLoopBackOff}}
    lastState: {terminated: {reason: OOMKilled, exitCode: 137}}
---
apiVersion: v1
kind: Event
metadata: {name: indexer-0.1, namespace: genomics}
involvedObject: {kind: Pod, name: indexer-0, namespace: genomics}
type: Warning
reason: BackOff
message: 'Back-off restarting failed container main'
count: 31
firstTimestamp: "2026-03-10T08:50:00Z"
lastTimestamp: "2026-03-10T09:28:00Z"
