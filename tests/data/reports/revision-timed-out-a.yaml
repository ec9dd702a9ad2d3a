apiVersion: v1
kind: Node
metadata: {name: gum-gpu-0, uid: node-gum-gpu-0, creationTimestamp: '2026-09-15T22:00:00Z', labels: {kubernetes.io/hostname: gum-gpu-0,
    nvidia.com/gpu.present: 'true', nvidia.com/gpu.count: '4'}}
status: {capacity: {cpu: '96', memory: 1024Gi, pods: '250', nvidia.com/gpu: '4'}, allocatable: {cpu: '96', memory: 1024Gi,
    pods: '250', nvidia.com/gpu: '4'}, conditions: [{type: Ready, status: 'True', reason: KubeletReady,
      lastTransitionTime: '2026-09-15T22:00:00Z', lastHeartbeatTime: '2026-11-17T10:00:00Z'}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: speech, uid: namespace-speech, creationTimestamp: '2026-09-15T22:00:00Z'}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: dictate, namespace: speech, uid: inferenceservice-dictate, creationTimestamp: '2026-11-17T09:00:00Z',
  annotations: {serving.kserve.io/deploymentMode: Serverless}}
spec: {predictor: {minReplicas: 0, containers: [{name: kserve-container, image: 'images.example.com/kserve-container:1',
        resources: {limits: {nvidia.com/gpu: '1'}, requests: {nvidia.com/gpu: '1'}}}]}}
status: {conditions: [{type: IngressReady, status: 'False', lastTransitionTime: '2026-11-17T09:10:00Z', reason: Predictor
        ingress not created}, {type: LatestDeploymentReady, status: 'False', lastTransitionTime: '2026-11-17T09:10:00Z',
      reason: PredictorConfigurationReady not ready}, {type: PredictorConfigurationReady, status: 'False',
      lastTransitionTime: '2026-11-17T09:10:00Z', reason: RevisionFailed, message: 'Revision "dictate-predictor-00001"
        failed with message: Initial scale was never achieved.'}, {type: PredictorReady, status: 'False',
      lastTransitionTime: '2026-11-17T09:10:00Z', reason: RevisionMissing, message: Configuration "dictate-predictor"
        does not have any ready Revision.}, {type: PredictorRouteReady, status: 'False', lastTransitionTime: '2026-11-17T09:10:00Z',
      reason: RevisionMissing, message: Configuration "dictate-predictor" does not have any ready Revision.},
    {type: Ready, status: 'False', lastTransitionTime: '2026-11-17T09:10:00Z', reason: Predictor ingress
        not created}], modelStatus: {transitionStatus: InProgress, states: {activeModelState: '', targetModelState: Pending}}}
---
apiVersion: serving.knative.dev/v1
kind: Service
metadata: {name: dictate-predictor, namespace: speech, uid: service-dictate-predictor, creationTimestamp: '2026-11-17T09:00:00Z',
  ownerReferences: [{apiVersion: serving.kserve.io/v1beta1, kind: InferenceService, name: dictate, uid: inferenceservice-dictate,
      controller: true}]}
spec: {template: {spec: {containers: [{name: kserve-container, image: 'images.example.com/kserve-container:1',
          resources: {limits: {nvidia.com/gpu: '1'}, requests: {nvidia.com/gpu: '1'}}}]}}}
status: {conditions: [{type: ConfigurationsReady, status: 'False', lastTransitionTime: '2026-11-17T09:10:00Z',
      reason: RevisionFailed, message: 'Revision "dictate-predictor-00001" failed with message: Initial
        scale was never achieved.'}, {type: Ready, status: 'False', lastTransitionTime: '2026-11-17T09:10:00Z',
      reason: RevisionMissing, message: Configuration "dictate-predictor" does not have any ready Revision.}]}
---
apiVersion: serving.knative.dev/v1
kind: Configuration
metadata: {name: dictate-predictor, namespace: speech, uid: configuration-dictate-predictor, creationTimestamp: '2026-11-17T09:00:00Z',
  ownerReferences: [{apiVersion: serving.knative.dev/v1, kind: Service, name: dictate-predictor, uid: service-dictate-predictor,
      controller: true}]}
spec: {template: {spec: {containers: [{name: kserve-container, image: 'images.example.com/kserve-container:1',
          resources: {limits: {nvidia.com/gpu: '1'}, requests: {nvidia.com/gpu: '1'}}}]}}}
status: {conditions: [{type: Ready, status: 'False', lastTransitionTime: '2026-11-17T09:10:00Z', reason: RevisionFailed,
      message: 'Revision "dictate-predictor-00001" failed with message: Initial scale was never achieved.'}]}
---
apiVersion: serving.knative.dev/v1
kind: Revision
metadata: {name: dictate-predictor-00001, namespace: speech, uid: revision-dictate-predictor-00001, creationTimestamp: '2026-11-17T09:00:00Z',
  ownerReferences: [{apiVersion: serving.knative.dev/v1, kind: Configuration, name: dictate-predictor,
      uid: configuration-dictate-predictor, controller: true}]}
spec: {containers: [{name: kserve-container, image: 'images.example.com/kserve-container:1', resources: {limits: {
          nvidia.com/gpu: '1'}, requests: {nvidia.com/gpu: '1'}}}]}
status: {actualReplicas: 0, conditions: [{type: Active, status: 'False', lastTransitionTime: '2026-11-17T09:10:00Z',
      reason: TimedOut, message: The target could not be activated.}, {type: Ready, status: 'False', lastTransitionTime: '2026-11-17T09:10:00Z',
      reason: ProgressDeadlineExceeded, message: Initial scale was never achieved}, {type: ResourcesAvailable,
      status: 'False', lastTransitionTime: '2026-11-17T09:10:00Z', reason: ProgressDeadlineExceeded, message: Initial
        scale was never achieved}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: dictate-predictor-00001-deployment, namespace: speech, uid: deployment-dictate-predictor-00001-deployment,
  creationTimestamp: '2026-11-17T09:00:00Z', ownerReferences: [{apiVersion: serving.knative.dev/v1, kind: Revision,
      name: dictate-predictor-00001, uid: revision-dictate-predictor-00001, controller: true}]}
spec: {replicas: 0, selector: {matchLabels: {app: dictate-predictor-00001-deployment}}, template: {metadata: {
      labels: {app: dictate-predictor-00001-deployment}}, spec: {containers: [{name: kserve-container,
          image: 'images.example.com/kserve-container:1', resources: {limits: {nvidia.com/gpu: '1'}, requests: {
              nvidia.com/gpu: '1'}}}]}}}
status: {conditions: [{type: Available, status: 'True', lastTransitionTime: '2026-11-17T09:10:00Z', reason: MinimumReplicasAvailable},
    {type: Progressing, status: 'True', lastTransitionTime: '2026-11-17T09:10:00Z', reason: NewReplicaSetAvailable}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: dictate-predictor-00001-deployment-6d5f, namespace: speech, uid: replicaset-dictate-predictor-00001-deployment-6d5f,
  creationTimestamp: '2026-11-17T09:00:00Z', ownerReferences: [{apiVersion: apps/v1, kind: Deployment,
      name: dictate-predictor-00001-deployment, uid: deployment-dictate-predictor-00001-deployment, controller: true}]}
spec: {replicas: 0, selector: {matchLabels: {app: dictate-predictor-00001-deployment}}, template: {metadata: {
      labels: {app: dictate-predictor-00001-deployment}}, spec: {containers: [{name: kserve-container,
          image: 'images.example.com/kserve-container:1', resources: {limits: {nvidia.com/gpu: '1'}, requests: {
              nvidia.com/gpu: '1'}}}]}}}
status: {replicas: 0}
