apiVersion: v1
kind: Node
metadata: {name: nut-cpu-0, uid: node-nut-cpu-0, creationTimestamp: '2026-09-15T22:00:00Z', labels: {kubernetes.io/hostname: nut-cpu-0}}
status: {capacity: {cpu: '96', memory: 1024Gi, pods: '250'}, allocatable: {cpu: '96', memory: 1024Gi, pods: '250'},
  conditions: [{type: Ready, status: 'True', reason: KubeletReady, lastTransitionTime: '2026-09-15T22:00:00Z',
      lastHeartbeatTime: '2026-11-17T10:00:00Z'}]}
---
apiVersion: v1
kind: Node
metadata: {name: nut-mi-0, uid: node-nut-mi-0, creationTimestamp: '2026-09-15T22:00:00Z', labels: {kubernetes.io/hostname: nut-mi-0,
    feature.node.kubernetes.io/amd-gpu: 'true'}}
status: {capacity: {cpu: '96', memory: 1024Gi, pods: '250'}, allocatable: {cpu: '96', memory: 1024Gi, pods: '250'},
  conditions: [{type: Ready, status: 'True', reason: KubeletReady, lastTransitionTime: '2026-09-15T22:00:00Z',
      lastHeartbeatTime: '2026-11-17T10:00:00Z'}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: openshift-amd-gpu, uid: namespace-openshift-amd-gpu, creationTimestamp: '2026-09-15T22:00:00Z'}
---
apiVersion: v1
kind: Namespace
metadata: {name: lab, uid: namespace-lab, creationTimestamp: '2026-09-15T22:00:00Z'}
---
apiVersion: amd.com/v1alpha1
kind: DeviceConfig
metadata: {name: radeon, namespace: openshift-amd-gpu, uid: deviceconfig-radeon, creationTimestamp: '2026-11-17T09:00:00Z'}
spec: {driver: {enable: true, version: 6.3.3}, selector: {feature.node.kubernetes.io/amd-gpu: 'true'}}
---
apiVersion: kmm.sigs.x-k8s.io/v1beta1
kind: Module
metadata: {name: radeon, namespace: openshift-amd-gpu, uid: module-radeon, creationTimestamp: '2026-11-17T09:00:00Z',
  ownerReferences: [{apiVersion: amd.com/v1alpha1, kind: DeviceConfig, name: radeon, uid: deviceconfig-radeon,
      controller: true}]}
spec: {selector: {feature.node.kubernetes.io/amd-gpu: 'true'}}
---
apiVersion: build.openshift.io/v1
kind: Build
metadata: {name: radeon-build-7xk, namespace: openshift-amd-gpu, uid: build-radeon-build-7xk, creationTimestamp: '2026-11-17T09:00:00Z',
  labels: {kmm.node.kubernetes.io/module.name: radeon}, ownerReferences: [{apiVersion: kmm.sigs.x-k8s.io/v1beta1,
      kind: Module, name: radeon, uid: module-radeon, controller: true}]}
status: {phase: Failed, reason: DockerBuildFailed, message: Dockerfile build strategy has failed.}
---
apiVersion: v1
kind: Pod
metadata: {name: radeon-build-7xk-build, namespace: openshift-amd-gpu, uid: pod-radeon-build-7xk-build, creationTimestamp: '2026-11-17T09:00:00Z',
  labels: {openshift.io/build.name: radeon-build-7xk}, ownerReferences: [{apiVersion: build.openshift.io/v1,
      kind: Build, name: radeon-build-7xk, uid: build-radeon-build-7xk, controller: true}]}
spec: {restartPolicy: Never, containers: [{name: docker-build, image: 'images.example.com/docker-build:1'}],
  nodeName: nut-cpu-0}
status: {phase: Failed, startTime: '2026-11-17T09:00:00Z', conditions: [{type: PodScheduled, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'},
    {type: Initialized, status: 'True', lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Ready, status: 'False',
      lastTransitionTime: '2026-11-17T09:00:00Z', reason: ContainersNotReady}], containerStatuses: [{
      name: docker-build, ready: false, restartCount: 0, state: {terminated: {exitCode: 1, reason: Error,
          startedAt: '2026-11-17T09:01:00Z', finishedAt: '2026-11-17T09:08:00Z', message: 'error: build
            error: building at STEP "RUN dnf install -y amdgpu-dkms": while running runtime: exit status
            1'}}}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: radeon-device-plugin, namespace: openshift-amd-gpu, uid: daemonset-radeon-device-plugin, creationTimestamp: '2026-09-15T22:00:00Z'}
spec: {selector: {matchLabels: {app: radeon-device-plugin}}, template: {metadata: {labels: {app: radeon-device-plugin}},
    spec: {nodeSelector: {feature.node.kubernetes.io/amd-gpu: 'true', kmm.node.kubernetes.io/openshift-amd-gpu.radeon.ready: ''},
      containers: [{name: device-plugin, image: 'images.example.com/device-plugin:1'}]}}}
status: {desiredNumberScheduled: 0, currentNumberScheduled: 0, numberReady: 0}
---
apiVersion: v1
kind: Pod
metadata: {name: trial, namespace: lab, uid: pod-trial, creationTimestamp: '2026-11-17T09:30:00Z'}
spec: {containers: [{name: main, image: 'images.example.com/main:1', resources: {limits: {amd.com/gpu: '1'},
        requests: {amd.com/gpu: '1'}}}]}
status: {phase: Pending, conditions: [{type: PodScheduled, status: 'False', lastTransitionTime: '2026-11-17T09:30:00Z',
      reason: Unschedulable, message: '0/2 nodes are available: 2 Insufficient amd.com/gpu. preemption:
        0/2 nodes are available: 2 No preemption victims found for incoming pod.'}]}
