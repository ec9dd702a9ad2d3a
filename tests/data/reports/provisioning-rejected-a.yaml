apiVersion: v1
kind: Node
metadata: {name: fir-cpu-0, uid: node-fir-cpu-0, creationTimestamp: '2026-09-15T22:00:00Z', labels: {kubernetes.io/hostname: fir-cpu-0}}
status: {capacity: {cpu: '96', memory: 1024Gi, pods: '250'}, allocatable: {cpu: '96', memory: 1024Gi, pods: '250'},
  conditions: [{type: Ready, status: 'True', reason: KubeletReady, lastTransitionTime: '2026-09-15T22:00:00Z',
      lastHeartbeatTime: '2026-11-17T10:00:00Z'}]}
---
apiVersion: v1
kind: Node
metadata: {name: fir-gpu-0, uid: node-fir-gpu-0, creationTimestamp: '2026-09-15T22:00:00Z', labels: {kubernetes.io/hostname: fir-gpu-0,
    nvidia.com/gpu.present: 'true', nvidia.com/gpu.count: '8'}}
status: {capacity: {cpu: '96', memory: 1024Gi, pods: '250', nvidia.com/gpu: '8'}, allocatable: {cpu: '96', memory: 1024Gi,
    pods: '250', nvidia.com/gpu: '8'}, conditions: [{type: Ready, status: 'True', reason: KubeletReady,
      lastTransitionTime: '2026-09-15T22:00:00Z', lastHeartbeatTime: '2026-11-17T10:00:00Z'}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: fold, uid: namespace-fold, creationTimestamp: '2026-09-15T22:00:00Z'}
---
apiVersion: v1
kind: Pod
metadata: {name: other, namespace: fold, uid: pod-other, creationTimestamp: '2026-11-17T09:00:00Z'}
spec: {restartPolicy: Never, containers: [{name: main, image: 'images.example.com/main:1', resources: {limits: {
          nvidia.com/gpu: '8'}, requests: {nvidia.com/gpu: '8'}}}], nodeName: fir-gpu-0}
status: {phase: Running, startTime: '2026-11-17T09:00:00Z', conditions: [{type: PodScheduled, status: 'True',
      lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Initialized, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'},
    {type: Ready, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'}], containerStatuses: [{
      name: main, ready: true, restartCount: 0, state: {running: {startedAt: '2026-11-17T09:01:00Z'}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: ResourceFlavor
metadata: {name: gpu, uid: resourceflavor-gpu, creationTimestamp: '2026-09-15T22:00:00Z'}
spec: {}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: ClusterQueue
metadata: {name: shared, uid: clusterqueue-shared, creationTimestamp: '2026-09-15T22:00:00Z'}
spec: {namespaceSelector: {}, resourceGroups: [{coveredResources: [nvidia.com/gpu], flavors: [{name: gpu, resources: [
            {name: nvidia.com/gpu, nominalQuota: '32'}]}]}], admissionChecks: [capacity]}
status: {conditions: [{type: Active, status: 'True', lastTransitionTime: '2026-11-17T08:00:00Z', reason: Ready}]}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: LocalQueue
metadata: {name: main, namespace: fold, uid: localqueue-main, creationTimestamp: '2026-09-15T22:00:00Z'}
spec: {clusterQueue: shared}
status: {conditions: [{type: Active, status: 'True', lastTransitionTime: '2026-11-17T08:00:00Z', reason: Ready}]}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: AdmissionCheck
metadata: {name: capacity, uid: admissioncheck-capacity, creationTimestamp: '2026-09-15T22:00:00Z'}
spec: {controllerName: kueue.x-k8s.io/provisioning-request}
status: {conditions: [{type: Active, status: 'True', lastTransitionTime: '2026-11-17T08:00:00Z', reason: Active}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: protein, namespace: fold, uid: job-protein, creationTimestamp: '2026-11-17T09:00:00Z', labels: {
    kueue.x-k8s.io/queue-name: main}}
spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: main, image: 'images.example.com/main:1',
          resources: {limits: {nvidia.com/gpu: '8'}, requests: {nvidia.com/gpu: '8'}}}]}}}
status: {conditions: [{type: Suspended, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z', reason: JobSuspended,
      message: Job suspended}]}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: Workload
metadata: {name: job-protein-3f1, namespace: fold, uid: workload-job-protein-3f1, creationTimestamp: '2026-11-17T09:00:00Z',
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: protein, uid: job-protein, controller: true}]}
spec: {active: false, queueName: main, podSets: [{name: main, count: 1, template: {spec: {restartPolicy: Never,
          containers: [{name: main, image: 'images.example.com/main:1', resources: {limits: {nvidia.com/gpu: '8'},
                requests: {nvidia.com/gpu: '8'}}}]}}}]}
status: {conditions: [{type: QuotaReserved, status: 'False', lastTransitionTime: '2026-11-17T09:20:00Z', reason: Pending,
      message: The workload is deactivated}, {type: Evicted, status: 'True', lastTransitionTime: '2026-11-17T09:20:00Z',
      reason: DeactivatedDueToAdmissionCheck, message: 'The workload is deactivated due to Admission check(s):
        capacity, were rejected'}, {type: Requeued, status: 'False', lastTransitionTime: '2026-11-17T09:20:00Z',
      reason: Deactivated, message: The workload is deactivated}], admissionChecks: [{name: capacity,
      state: Pending, message: 'Reset to Pending after eviction. Previously: Rejected', lastTransitionTime: '2026-11-17T09:20:00Z'}]}
---
apiVersion: v1
kind: Event
metadata: {name: job-protein-3f1.1, namespace: fold}
involvedObject: {apiVersion: kueue.x-k8s.io/v1beta1, kind: Workload, name: job-protein-3f1, namespace: fold, uid: workload-job-protein-3f1}
type: Warning
reason: AdmissionCheckRejected
message: 'Deactivating workload because AdmissionCheck for capacity was Rejected: Max nodepool size reached, affected nodepools: big-gpus'
count: 1
firstTimestamp: '2026-11-17T09:20:00Z'
lastTimestamp: '2026-11-17T09:20:00Z'
---
apiVersion: v1
kind: Event
metadata: {name: job-protein-3f1.2, namespace: fold}
involvedObject: {apiVersion: kueue.x-k8s.io/v1beta1, kind: Workload, name: job-protein-3f1, namespace: fold, uid: workload-job-protein-3f1}
type: Normal
reason: EvictedDueToDeactivatedDueToAdmissionCheck
message: 'The workload is deactivated due to Admission check(s): capacity, were rejected'
count: 1
firstTimestamp: '2026-11-17T09:20:00Z'
lastTimestamp: '2026-11-17T09:20:00Z'
