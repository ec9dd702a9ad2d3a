apiVersion: v1
kind: Node
metadata: {name: jay-gpu-0, uid: node-jay-gpu-0, creationTimestamp: '2026-09-15T22:00:00Z', labels: {kubernetes.io/hostname: jay-gpu-0,
    nvidia.com/gpu.present: 'true', nvidia.com/gpu.count: '4'}}
status: {capacity: {cpu: '96', memory: 1024Gi, pods: '250', nvidia.com/gpu: '4'}, allocatable: {cpu: '96', memory: 1024Gi,
    pods: '250', nvidia.com/gpu: '4'}, conditions: [{type: Ready, status: 'True', reason: KubeletReady,
      lastTransitionTime: '2026-09-15T22:00:00Z', lastHeartbeatTime: '2026-11-17T10:00:00Z'}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: rank, uid: namespace-rank, creationTimestamp: '2026-09-15T22:00:00Z'}
---
apiVersion: ray.io/v1
kind: RayService
metadata: {name: ranker, namespace: rank, uid: rayservice-ranker, creationTimestamp: '2026-11-17T09:00:00Z'}
spec: {serveConfigV2: 'applications: [{name: ranker, import_path: ranker.app, deployments: [{name: Scorer, ray_actor_options:
    {num_gpus: 2}}]}]', rayClusterConfig: {headGroupSpec: {template: {spec: {containers: [{name: ray-head,
              image: 'images.example.com/ray-head:1'}]}}}, workerGroupSpecs: [{groupName: gpu, replicas: 2,
        minReplicas: 2, maxReplicas: 2, template: {spec: {containers: [{name: ray-worker, image: 'images.example.com/ray-worker:1',
                resources: {limits: {nvidia.com/gpu: '1'}, requests: {nvidia.com/gpu: '1'}}}]}}}]}}
status: {conditions: [{type: Ready, status: 'False', lastTransitionTime: '2026-11-17T09:00:00Z', reason: Initializing,
      message: RayService is initializing}, {type: UpgradeInProgress, status: 'False', lastTransitionTime: '2026-11-17T09:00:00Z',
      reason: Initializing, message: RayService is initializing}], pendingServiceStatus: {rayClusterName: ranker-m52,
    applicationStatuses: {ranker: {status: DEPLOYING, serveDeploymentStatuses: {Scorer: {status: UPDATING,
            message: 'Deployment ''Scorer'' in application ''ranker'' has 1 replicas that have taken more
              than 30s to be scheduled. This may be due to waiting for the cluster to auto-scale or for
              a runtime environment to be installed. Resources required for each replica: {"CPU": 1, "GPU":
              2}, total resources available: {"CPU": 12.0, "GPU": 2.0}. Use `ray status` for more details.'}}}}}}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: ranker-m52, namespace: rank, uid: raycluster-ranker-m52, creationTimestamp: '2026-11-17T09:00:00Z',
  ownerReferences: [{apiVersion: ray.io/v1, kind: RayService, name: ranker, uid: rayservice-ranker, controller: true}]}
spec: {headGroupSpec: {template: {spec: {containers: [{name: ray-head, image: 'images.example.com/ray-head:1'}]}}},
  workerGroupSpecs: [{groupName: gpu, replicas: 2, minReplicas: 2, maxReplicas: 2, template: {spec: {
          containers: [{name: ray-worker, image: 'images.example.com/ray-worker:1', resources: {limits: {
                  nvidia.com/gpu: '1'}, requests: {nvidia.com/gpu: '1'}}}]}}}]}
status: {desiredWorkerReplicas: 2, conditions: [{type: HeadPodReady, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z',
      reason: HeadPodRunningAndReady}, {type: RayClusterProvisioned, status: 'False', lastTransitionTime: '2026-11-17T09:00:00Z',
      reason: RayClusterPodsProvisioning, message: RayCluster Pods are being provisioned for first time}]}
---
apiVersion: v1
kind: Pod
metadata: {name: ranker-m52-head-p9, namespace: rank, uid: pod-ranker-m52-head-p9, creationTimestamp: '2026-11-17T09:00:00Z',
  labels: {ray.io/node-type: head, ray.io/group: headgroup}, ownerReferences: [{apiVersion: ray.io/v1,
      kind: RayCluster, name: ranker-m52, uid: raycluster-ranker-m52, controller: true}]}
spec: {containers: [{name: ray-head, image: 'images.example.com/ray-head:1'}], nodeName: jay-gpu-0}
status: {phase: Running, startTime: '2026-11-17T09:00:00Z', conditions: [{type: PodScheduled, status: 'True',
      lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Initialized, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'},
    {type: Ready, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'}], containerStatuses: [{
      name: ray-head, ready: true, restartCount: 0, state: {running: {startedAt: '2026-11-17T09:01:00Z'}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: ranker-m52-gpu-worker-a, namespace: rank, uid: pod-ranker-m52-gpu-worker-a, creationTimestamp: '2026-11-17T09:00:00Z',
  labels: {ray.io/node-type: worker, ray.io/group: gpu}, ownerReferences: [{apiVersion: ray.io/v1, kind: RayCluster,
      name: ranker-m52, uid: raycluster-ranker-m52, controller: true}]}
spec: {containers: [{name: ray-worker, image: 'images.example.com/ray-worker:1', resources: {limits: {nvidia.com/gpu: '1'},
        requests: {nvidia.com/gpu: '1'}}}], nodeName: jay-gpu-0}
status: {phase: Running, startTime: '2026-11-17T09:00:00Z', conditions: [{type: PodScheduled, status: 'True',
      lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Initialized, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'},
    {type: Ready, status: 'False', lastTransitionTime: '2026-11-17T09:00:00Z', reason: ContainersNotReady}],
  containerStatuses: [{name: ray-worker, ready: false, restartCount: 0, state: {running: {startedAt: '2026-11-17T09:01:00Z'}}}]}
---
apiVersion: v1
kind: Event
metadata: {name: ranker-m52-gpu-worker-a.1, namespace: rank}
involvedObject: {apiVersion: v1, kind: Pod, name: ranker-m52-gpu-worker-a, namespace: rank, uid: pod-ranker-m52-gpu-worker-a,
  fieldPath: 'spec.containers{ray-worker}'}
type: Warning
reason: Unhealthy
message: 'Readiness probe failed: success'
count: 680
firstTimestamp: '2026-11-17T09:02:00Z'
lastTimestamp: '2026-11-17T09:59:00Z'
---
apiVersion: v1
kind: Pod
metadata: {name: ranker-m52-gpu-worker-b, namespace: rank, uid: pod-ranker-m52-gpu-worker-b, creationTimestamp: '2026-11-17T09:00:00Z',
  labels: {ray.io/node-type: worker, ray.io/group: gpu}, ownerReferences: [{apiVersion: ray.io/v1, kind: RayCluster,
      name: ranker-m52, uid: raycluster-ranker-m52, controller: true}]}
spec: {containers: [{name: ray-worker, image: 'images.example.com/ray-worker:1', resources: {limits: {nvidia.com/gpu: '1'},
        requests: {nvidia.com/gpu: '1'}}}], nodeName: jay-gpu-0}
status: {phase: Running, startTime: '2026-11-17T09:00:00Z', conditions: [{type: PodScheduled, status: 'True',
      lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Initialized, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'},
    {type: Ready, status: 'False', lastTransitionTime: '2026-11-17T09:00:00Z', reason: ContainersNotReady}],
  containerStatuses: [{name: ray-worker, ready: false, restartCount: 0, state: {running: {startedAt: '2026-11-17T09:01:00Z'}}}]}
---
apiVersion: v1
kind: Event
metadata: {name: ranker-m52-gpu-worker-b.2, namespace: rank}
involvedObject: {apiVersion: v1, kind: Pod, name: ranker-m52-gpu-worker-b, namespace: rank, uid: pod-ranker-m52-gpu-worker-b,
  fieldPath: 'spec.containers{ray-worker}'}
type: Warning
reason: Unhealthy
message: 'Readiness probe failed: success'
count: 680
firstTimestamp: '2026-11-17T09:02:00Z'
lastTimestamp: '2026-11-17T09:59:00Z'
