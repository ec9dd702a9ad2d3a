apiVersion: v1
kind: Node
metadata: {name: ivy-gpu-0, uid: node-ivy-gpu-0, creationTimestamp: '2026-09-15T22:00:00Z', labels: {kubernetes.io/hostname: ivy-gpu-0,
    nvidia.com/gpu.present: 'true', nvidia.com/gpu.count: '4', nvidia.com/cuda.driver-version.full: 550.90.07,
    nvidia.com/cuda.runtime-version.full: '12.4'}}
status: {capacity: {cpu: '96', memory: 1024Gi, pods: '250', nvidia.com/gpu: '4'}, allocatable: {cpu: '96', memory: 1024Gi,
    pods: '250', nvidia.com/gpu: '4'}, conditions: [{type: Ready, status: 'True', reason: KubeletReady,
      lastTransitionTime: '2026-09-15T22:00:00Z', lastHeartbeatTime: '2026-11-17T10:00:00Z'}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: chat, uid: namespace-chat, creationTimestamp: '2026-09-15T22:00:00Z'}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: helper, namespace: chat, uid: deployment-helper, creationTimestamp: '2026-11-17T09:00:00Z'}
spec: {replicas: 1, selector: {matchLabels: {app: helper}}, template: {metadata: {labels: {app: helper}}, spec: {
      containers: [{name: server, image: 'images.example.com/server:1', resources: {limits: {nvidia.com/gpu: '1'},
            requests: {nvidia.com/gpu: '1'}}}]}}}
status: {replicas: 1, updatedReplicas: 1, unavailableReplicas: 1, conditions: [{type: Available, status: 'False',
      lastTransitionTime: '2026-11-17T09:00:00Z', reason: MinimumReplicasUnavailable, message: Deployment
        does not have minimum availability.}, {type: Progressing, status: 'False', lastTransitionTime: '2026-11-17T09:10:00Z',
      reason: ProgressDeadlineExceeded, message: ReplicaSet "helper-6d5f" has timed out progressing.}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: helper-6d5f, namespace: chat, uid: replicaset-helper-6d5f, creationTimestamp: '2026-11-17T09:00:00Z',
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: helper, uid: deployment-helper, controller: true}]}
spec: {replicas: 1, selector: {matchLabels: {app: helper}}, template: {metadata: {labels: {app: helper}}, spec: {
      containers: [{name: server, image: 'images.example.com/server:1', resources: {limits: {nvidia.com/gpu: '1'},
            requests: {nvidia.com/gpu: '1'}}}]}}}
status: {replicas: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: helper-6d5f-w8n, namespace: chat, uid: pod-helper-6d5f-w8n, creationTimestamp: '2026-11-17T09:00:00Z',
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: helper-6d5f, uid: replicaset-helper-6d5f,
      controller: true}]}
spec: {containers: [{name: server, image: 'images.example.com/server:1', resources: {limits: {nvidia.com/gpu: '1'},
        requests: {nvidia.com/gpu: '1'}}}], nodeName: ivy-gpu-0}
status: {phase: Running, startTime: '2026-11-17T09:00:00Z', conditions: [{type: PodScheduled, status: 'True',
      lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Initialized, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'},
    {type: Ready, status: 'False', lastTransitionTime: '2026-11-17T09:00:00Z', reason: ContainersNotReady}],
  containerStatuses: [{name: server, ready: false, restartCount: 16, state: {waiting: {reason: CrashLoopBackOff,
          message: back-off 5m0s restarting failed container=server}}, lastState: {terminated: {exitCode: 128,
          reason: StartError, startedAt: '1970-01-01T00:00:00Z', finishedAt: '2026-11-17T09:57:00Z', message: 'failed
            to create containerd task: failed to create shim task: OCI runtime create failed: runc create
            failed: unable to start container process: error during container init: error running prestart
            hook #0: exit status 1, stdout: , stderr: Auto-detected mode as ''legacy''

            nvidia-container-cli: requirement error: unsatisfied condition: cuda>=12.8, please update
            your driver to a newer version, or use an earlier cuda container: unknown'}}}]}
---
apiVersion: v1
kind: Event
metadata: {name: helper-6d5f-w8n.1, namespace: chat}
involvedObject: {apiVersion: v1, kind: Pod, name: helper-6d5f-w8n, namespace: chat, uid: pod-helper-6d5f-w8n, fieldPath: 'spec.containers{server}'}
type: Warning
reason: Failed
message: 'Error: failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed: unable to start container process: error during container init: error running prestart hook #0: exit status 1, stdout: , stderr: Auto-detected mode as ''legacy''

  nvidia-container-cli: requirement error: unsatisfied condition: cuda>=12.8, please update your driver to a newer version, or use an earlier cuda container: unknown'
count: 5
firstTimestamp: '2026-11-17T09:01:00Z'
lastTimestamp: '2026-11-17T09:03:00Z'
---
apiVersion: v1
kind: Event
metadata: {name: helper-6d5f-w8n.2, namespace: chat}
involvedObject: {apiVersion: v1, kind: Pod, name: helper-6d5f-w8n, namespace: chat, uid: pod-helper-6d5f-w8n, fieldPath: 'spec.containers{server}'}
type: Warning
reason: BackOff
message: Back-off restarting failed container server in pod helper-6d5f-w8n
count: 270
firstTimestamp: '2026-11-17T09:01:00Z'
lastTimestamp: '2026-11-17T09:59:00Z'
