apiVersion: v1
kind: Namespace
metadata: {name: nccl, uid: namespace-nccl, creationTimestamp: '2026-09-15T22:00:00Z'}
---
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata: {name: allreduce, namespace: nccl, uid: mpijob-allreduce, creationTimestamp: '2026-11-17T09:00:00Z'}
spec: {launcherCreationPolicy: WaitForWorkersReady, mpiReplicaSpecs: {Launcher: {replicas: 1, template: {spec: {
          containers: [{name: launcher, image: 'images.example.com/launcher:1'}]}}}, Worker: {replicas: 2,
      template: {spec: {resourceClaims: [{name: channel, resourceClaimTemplateName: channel}], containers: [
            {name: worker, image: 'images.example.com/worker:1', resources: {limits: {nvidia.com/gpu: '4'},
                requests: {nvidia.com/gpu: '4'}, claims: [{name: channel}]}}]}}}}}
status: {conditions: [{type: Created, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z', reason: MPIJobCreated,
      message: MPIJob nccl/allreduce is created.}]}
---
apiVersion: v1
kind: Node
metadata: {name: koa-gb-0, uid: node-koa-gb-0, creationTimestamp: '2026-09-15T22:00:00Z', labels: {kubernetes.io/hostname: koa-gb-0,
    nvidia.com/gpu.present: 'true', nvidia.com/gpu.count: '4'}}
status: {capacity: {cpu: '96', memory: 1024Gi, pods: '250', nvidia.com/gpu: '4'}, allocatable: {cpu: '96', memory: 1024Gi,
    pods: '250', nvidia.com/gpu: '4'}, conditions: [{type: Ready, status: 'True', reason: KubeletReady,
      lastTransitionTime: '2026-09-15T22:00:00Z', lastHeartbeatTime: '2026-11-17T10:00:00Z'}]}
---
apiVersion: v1
kind: Pod
metadata: {name: allreduce-worker-0, namespace: nccl, uid: pod-allreduce-worker-0, creationTimestamp: '2026-11-17T09:00:00Z',
  labels: {training.kubeflow.org/job-role: worker}, ownerReferences: [{apiVersion: kubeflow.org/v2beta1,
      kind: MPIJob, name: allreduce, uid: mpijob-allreduce, controller: true}]}
spec: {resourceClaims: [{name: channel, resourceClaimTemplateName: channel}], containers: [{name: worker, image: 'images.example.com/worker:1',
      resources: {limits: {nvidia.com/gpu: '4'}, requests: {nvidia.com/gpu: '4'}, claims: [{name: channel}]}}],
  nodeName: koa-gb-0}
status: {phase: Pending, startTime: '2026-11-17T09:00:00Z', conditions: [{type: PodScheduled, status: 'True',
      lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Initialized, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'},
    {type: Ready, status: 'False', lastTransitionTime: '2026-11-17T09:00:00Z', reason: ContainersNotReady}],
  containerStatuses: [{name: worker, ready: false, restartCount: 0, state: {waiting: {reason: ContainerCreating}}}],
  resourceClaimStatuses: [{name: channel, resourceClaimName: allreduce-worker-0-channel}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: allreduce-worker-0-channel, namespace: nccl, uid: resourceclaim-allreduce-worker-0-channel, creationTimestamp: '2026-11-17T09:00:00Z',
  ownerReferences: [{apiVersion: v1, kind: Pod, name: allreduce-worker-0, uid: pod-allreduce-worker-0,
      controller: true}]}
spec: {devices: {requests: [{name: channel, exactly: {deviceClassName: compute-domain-default-channel.nvidia.com}}]}}
status: {allocation: {devices: {results: [{request: channel, driver: compute-domain.nvidia.com, pool: koa-gb-0,
          device: channel-0}]}}}
---
apiVersion: v1
kind: Event
metadata: {name: allreduce-worker-0.1, namespace: nccl}
involvedObject: {apiVersion: v1, kind: Pod, name: allreduce-worker-0, namespace: nccl, uid: pod-allreduce-worker-0}
type: Warning
reason: FailedPrepareDynamicResources
message: 'Failed to prepare dynamic resources: prepare dynamic resources: DRA driver compute-domain.nvidia.com is not registered'
count: 45
firstTimestamp: '2026-11-17T09:00:00Z'
lastTimestamp: '2026-11-17T09:59:00Z'
---
apiVersion: v1
kind: Node
metadata: {name: koa-gb-1, uid: node-koa-gb-1, creationTimestamp: '2026-09-15T22:00:00Z', labels: {kubernetes.io/hostname: koa-gb-1,
    nvidia.com/gpu.present: 'true', nvidia.com/gpu.count: '4'}}
status: {capacity: {cpu: '96', memory: 1024Gi, pods: '250', nvidia.com/gpu: '4'}, allocatable: {cpu: '96', memory: 1024Gi,
    pods: '250', nvidia.com/gpu: '4'}, conditions: [{type: Ready, status: 'True', reason: KubeletReady,
      lastTransitionTime: '2026-09-15T22:00:00Z', lastHeartbeatTime: '2026-11-17T10:00:00Z'}]}
---
apiVersion: v1
kind: Pod
metadata: {name: allreduce-worker-1, namespace: nccl, uid: pod-allreduce-worker-1, creationTimestamp: '2026-11-17T09:00:00Z',
  labels: {training.kubeflow.org/job-role: worker}, ownerReferences: [{apiVersion: kubeflow.org/v2beta1,
      kind: MPIJob, name: allreduce, uid: mpijob-allreduce, controller: true}]}
spec: {resourceClaims: [{name: channel, resourceClaimTemplateName: channel}], containers: [{name: worker, image: 'images.example.com/worker:1',
      resources: {limits: {nvidia.com/gpu: '4'}, requests: {nvidia.com/gpu: '4'}, claims: [{name: channel}]}}],
  nodeName: koa-gb-1}
status: {phase: Pending, startTime: '2026-11-17T09:00:00Z', conditions: [{type: PodScheduled, status: 'True',
      lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Initialized, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'},
    {type: Ready, status: 'False', lastTransitionTime: '2026-11-17T09:00:00Z', reason: ContainersNotReady}],
  containerStatuses: [{name: worker, ready: false, restartCount: 0, state: {waiting: {reason: ContainerCreating}}}],
  resourceClaimStatuses: [{name: channel, resourceClaimName: allreduce-worker-1-channel}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: allreduce-worker-1-channel, namespace: nccl, uid: resourceclaim-allreduce-worker-1-channel, creationTimestamp: '2026-11-17T09:00:00Z',
  ownerReferences: [{apiVersion: v1, kind: Pod, name: allreduce-worker-1, uid: pod-allreduce-worker-1,
      controller: true}]}
spec: {devices: {requests: [{name: channel, exactly: {deviceClassName: compute-domain-default-channel.nvidia.com}}]}}
status: {allocation: {devices: {results: [{request: channel, driver: compute-domain.nvidia.com, pool: koa-gb-1,
          device: channel-0}]}}}
---
apiVersion: v1
kind: Event
metadata: {name: allreduce-worker-1.2, namespace: nccl}
involvedObject: {apiVersion: v1, kind: Pod, name: allreduce-worker-1, namespace: nccl, uid: pod-allreduce-worker-1}
type: Warning
reason: FailedPrepareDynamicResources
message: 'Failed to prepare dynamic resources: prepare dynamic resources: DRA driver compute-domain.nvidia.com is not registered'
count: 45
firstTimestamp: '2026-11-17T09:00:00Z'
lastTimestamp: '2026-11-17T09:59:00Z'
