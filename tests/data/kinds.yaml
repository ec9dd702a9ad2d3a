# A healthy workload of each kind, as its chain of owners from the top. The last one owns `pods`
# pods, and every object below the top is named after it. Model-written.
templates:
- &spec {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]}
- &template {spec: *spec}
- &replicas {replicas: 2, template: *template}
- &job {parallelism: 2, completions: 2, template: *template}
- &roles {Master: {replicas: 1, template: *template}, Worker: {replicas: 1, template: *template}}
- &ray
  headGroupSpec: {template: *template}
  workerGroupSpecs: [{groupName: gpu, replicas: 1, template: *template}]
- &jobs {replicatedJobs: [{name: node, template: {spec: *job}}]}
- &ready {conditions: [{type: Ready, status: "True"}]}
- &running {conditions: [{type: Created, status: "True"}, {type: Running, status: "True"}]}
- &Deployment
  apiVersion: apps/v1
  kind: Deployment
  spec: *replicas
  status: {readyReplicas: 2, conditions: [{type: Available, status: "True"}]}
- &ReplicaSet {apiVersion: apps/v1, kind: ReplicaSet, spec: *replicas}
- &StatefulSet {apiVersion: apps/v1, kind: StatefulSet, spec: *replicas, status: {readyReplicas: 2}}
- &Job {apiVersion: batch/v1, kind: Job, spec: *job, status: {active: 2}}
- &JobSet {apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, spec: *jobs, status: {restarts: 0}}
- &RayCluster
  apiVersion: ray.io/v1
  kind: RayCluster
  spec: *ray
  status:
    state: ready
    conditions:
    - {type: HeadPodReady, status: "True"}
    - {type: RayClusterSuspended, status: "False", reason: RayClusterSuspended}
- &PyTorchJob
  {apiVersion: kubeflow.org/v1, kind: PyTorchJob, spec: {pytorchReplicaSpecs: *roles}, status: *running}

settings:
- apiVersion: v1
  kind: Node
  metadata: {name: a}
  status: {capacity: {cpu: 64, memory: 1Ti, pods: 200, nvidia.com/gpu: 64}}
- apiVersion: v1
  kind: Pod
  metadata: {name: bystander, namespace: lab}
  spec: {nodeName: a, containers: [{name: main}]}
  status: {phase: Running}
- apiVersion: trainer.kubeflow.org/v1alpha1
  kind: ClusterTrainingRuntime
  metadata: {name: torch}
  spec: {mlPolicy: {numNodes: 1}, template: {spec: *jobs}}

workloads:
- {pods: 2, chain: [*Deployment, *ReplicaSet]}
- {pods: 2, chain: [*StatefulSet]}
- {pods: 2, chain: [*Job]}
- {pods: 2, chain: [*JobSet, *Job]}
- {pods: 2, chain: [*RayCluster]}
- {pods: 2, chain: [*PyTorchJob]}
- pods: 1
  chain:
  - {apiVersion: apps/v1, kind: DaemonSet, spec: {template: *template}, status: {desiredNumberScheduled: 1}}
- pods: 2
  chain:
  - apiVersion: batch/v1
    kind: CronJob
    spec: {schedule: "@daily", jobTemplate: {spec: *job}}
    status: {lastScheduleTime: "2026-03-10T06:00:00Z"}
  - *Job
- pods: 2
  chain:
  - apiVersion: leaderworkerset.x-k8s.io/v1
    kind: LeaderWorkerSet
    spec: {replicas: 2, leaderWorkerTemplate: {size: 1, workerTemplate: *template}}
    status: {conditions: [{type: Available, status: "True"}, {type: Progressing, status: "False"}]}
  - *StatefulSet
- pods: 2
  chain:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    kind: TrainJob
    spec: {runtimeRef: {name: torch}, trainer: {numNodes: 2}}
    status: {conditions: [{type: Suspended, status: "False", reason: Resumed}]}
  - *JobSet
  - *Job
- pods: 2
  chain:
  - apiVersion: workload.codeflare.dev/v1beta2
    kind: AppWrapper
    spec: {components: [{template: *PyTorchJob}]}
    status:
      phase: Running
      conditions: [{type: PodsReady, status: "True"}, {type: Unhealthy, status: "False"}]
  - *PyTorchJob
- pods: 2
  chain:
  - {apiVersion: ray.io/v1, kind: RayService, spec: {rayClusterConfig: *ray}, status: *ready}
  - *RayCluster
- pods: 2
  chain:
  - apiVersion: ray.io/v1
    kind: RayJob
    spec: {rayClusterSpec: *ray, submissionMode: HTTPMode}
    status: {jobDeploymentStatus: Running, jobStatus: RUNNING}
  - *RayCluster
- pods: 1
  chain:
  - {apiVersion: kubeflow.org/v1, kind: Notebook, spec: {template: *template}, status: *ready}
  - {apiVersion: apps/v1, kind: StatefulSet, spec: {template: *template}}
- pods: 2
  chain:
  - apiVersion: serving.kserve.io/v1beta1
    kind: InferenceService
    spec: {predictor: {minReplicas: 2, containers: [{name: main}]}}
    status: *ready
  - {apiVersion: serving.knative.dev/v1, kind: Service, status: *ready}
  - apiVersion: serving.knative.dev/v1
    kind: Revision
    status: {conditions: [{type: Ready, status: "True"}, {type: Active, status: "False"}]}
  - *Deployment
  - *ReplicaSet
- pods: 2
  chain:
  - apiVersion: serving.kserve.io/v1alpha1
    kind: LLMInferenceService
    spec: {replicas: 2, template: *spec}
    status: *ready
  - *Deployment
  - *ReplicaSet
- pods: 2
  chain: [{apiVersion: kubeflow.org/v1, kind: TFJob, spec: {tfReplicaSpecs: *roles}, status: *running}]
- pods: 2
  chain: [{apiVersion: kubeflow.org/v1, kind: XGBoostJob, spec: {xgbReplicaSpecs: *roles}, status: *running}]
- pods: 2
  chain: [{apiVersion: kubeflow.org/v1, kind: PaddleJob, spec: {paddleReplicaSpecs: *roles}, status: *running}]
- pods: 2
  chain: [{apiVersion: kubeflow.org/v1, kind: JAXJob, spec: {jaxReplicaSpecs: *roles}, status: *running}]
- pods: 2
  chain: [{apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {mpiReplicaSpecs: *roles}, status: *running}]
# Kinds that gpuadm does not know. One has the name of a kind that it does.
- pods: 2
  chain: [{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, spec: *replicas, status: {state: {phase: Running}}}]
- pods: 2
  chain: [{apiVersion: example.com/v1, kind: Widget, spec: {image: x}, status: *ready}, *StatefulSet]
