# What the teams run. genomics/scratch is a bare pod, which nothing would bring back.
apiVersion: kubeflow.org/v1
kind: Notebook
metadata:
  name: segmenter
  namespace: vision
  annotations:
    opendatahub.io/accelerator-name: a100
    notebooks.opendatahub.io/last-image-selection: pytorch:2026.1
spec:
  template:
    spec:
      containers:
      - name: segmenter
        image: images.example.com/ml/pytorch:2026.1
        resources: {requests: &wants {cpu: "6", memory: 24Gi, nvidia.com/gpu: "2"}, limits: *wants}
      tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
---
apiVersion: v1
kind: Pod
metadata:
  name: segmenter-0
  namespace: vision
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: segmenter, controller: true}]
  labels: {app: segmenter}
spec:
  nodeName: a100-1
  containers:
  - name: main
    image: images.example.com/ml/pytorch:2026.1
    resources: {requests: &wants {cpu: "6", memory: 24Gi, nvidia.com/gpu: "2"}, limits: *wants}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
status: {phase: Running}
---
apiVersion: kubeflow.org/v1
kind: Notebook
metadata:
  name: variant-calls
  namespace: genomics
  annotations:
    opendatahub.io/accelerator-name: a100
    notebooks.opendatahub.io/last-image-selection: pytorch:2026.1
spec:
  template:
    spec:
      containers:
      - name: variant-calls
        image: images.example.com/ml/pytorch:2026.1
        resources: {requests: &wants {cpu: "14", memory: 56Gi, nvidia.com/gpu: "1"}, limits: *wants}
      tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
---
apiVersion: v1
kind: Pod
metadata:
  name: variant-calls-0
  namespace: genomics
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: variant-calls, controller: true}]
  labels: {app: variant-calls}
spec:
  nodeName: a100-2
  containers:
  - name: main
    image: images.example.com/ml/pytorch:2026.1
    resources: {requests: &wants {cpu: "14", memory: 56Gi, nvidia.com/gpu: "1"}, limits: *wants}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
status: {phase: Running}
---
apiVersion: kubeflow.org/v1
kind: Notebook
metadata:
  name: lab-one
  namespace: teaching
  annotations:
    opendatahub.io/accelerator-name: mig-small
    notebooks.opendatahub.io/last-image-selection: pytorch:2026.1
spec:
  template:
    spec:
      containers:
      - name: lab-one
        image: images.example.com/ml/pytorch:2026.1
        resources: {requests: &wants {cpu: "2", memory: 8Gi, nvidia.com/mig-1g.10gb: "1"}, limits: *wants}
      tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
---
apiVersion: v1
kind: Pod
metadata:
  name: lab-one-0
  namespace: teaching
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: lab-one, controller: true}]
  labels: {app: lab-one}
spec:
  nodeName: mig-1
  containers:
  - name: main
    image: images.example.com/ml/pytorch:2026.1
    resources: {requests: &wants {cpu: "2", memory: 8Gi, nvidia.com/mig-1g.10gb: "1"}, limits: *wants}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
status: {phase: Running}
---
apiVersion: kubeflow.org/v1
kind: Notebook
metadata:
  name: lab-two
  namespace: teaching
  annotations:
    opendatahub.io/accelerator-name: l4-shared
    notebooks.opendatahub.io/last-image-selection: pytorch:2026.1
spec:
  template:
    spec:
      containers:
      - name: lab-two
        image: images.example.com/ml/pytorch:2026.1
        resources: {requests: &wants {cpu: "2", memory: 8Gi, nvidia.com/gpu.shared: "1"}, limits: *wants}
      tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
---
apiVersion: v1
kind: Pod
metadata:
  name: lab-two-0
  namespace: teaching
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: lab-two, controller: true}]
  labels: {app: lab-two}
spec:
  nodeName: l4-1
  containers:
  - name: main
    image: images.example.com/ml/pytorch:2026.1
    resources: {requests: &wants {cpu: "2", memory: 8Gi, nvidia.com/gpu.shared: "1"}, limits: *wants}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
status: {phase: Running}
---
apiVersion: kubeflow.org/v1
kind: Notebook
metadata:
  name: old-detector
  namespace: vision
  annotations:
    opendatahub.io/accelerator-name: a100
    notebooks.opendatahub.io/last-image-selection: pytorch:2026.1
    kubeflow-resource-stopped: "2026-03-09T17:30:00Z"
spec:
  template:
    spec:
      containers:
      - name: old-detector
        image: images.example.com/ml/pytorch:2026.1
        resources: {requests: &wants {cpu: "3", memory: 24Gi, nvidia.com/gpu: "1"}, limits: *wants}
      tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: chat
  namespace: language
  annotations: {opendatahub.io/accelerator-name: h100, opendatahub.io/template-name: vllm-cuda}
spec:
  supportedModelFormats: [{name: vLLM}]
  containers: [{name: kserve-container, image: "images.example.com/ml/vllm:0.11"}]
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: chat, namespace: language}
spec:
  predictor:
    model:
      runtime: chat
      modelFormat: {name: vLLM}
      resources: {requests: &wants {cpu: "16", memory: 128Gi, nvidia.com/gpu: "4"}, limits: *wants}
    tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    - {key: pool, operator: Equal, value: h100, effect: NoSchedule}
---
apiVersion: v1
kind: Pod
metadata:
  name: chat-predictor-6d5f7-k2x9p
  namespace: language
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: chat-predictor-6d5f7, controller: true}]
  labels: {app: chat-predictor-6d5f7, serving.kserve.io/inferenceservice: chat}
spec:
  nodeName: h100-1
  containers:
  - name: main
    image: images.example.com/ml/pytorch:2026.1
    resources: {requests: &wants {cpu: "16", memory: 128Gi, nvidia.com/gpu: "4"}, limits: *wants}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  - {key: pool, operator: Equal, value: h100, effect: NoSchedule}
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata:
  name: pretrain-w4q8z
  namespace: language
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain, controller: true}]
  labels: {app: pretrain}
spec:
  nodeName: h100-2
  containers:
  - name: main
    image: images.example.com/ml/pytorch:2026.1
    resources: {requests: &wants {cpu: "64", memory: 1024Gi, nvidia.com/gpu: "8"}, limits: *wants}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  - {key: pool, operator: Equal, value: h100, effect: NoSchedule}
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata:
  name: augment-7hj2m
  namespace: vision
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: augment, controller: true}]
  labels: {app: augment}
spec:
  nodeName: a100-1
  containers:
  - name: main
    image: images.example.com/ml/pytorch:2026.1
    resources: {requests: &wants {cpu: "32", memory: 256Gi, nvidia.com/gpu: "4"}, limits: *wants}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata:
  name: fold-b8n5c
  namespace: genomics
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: fold, controller: true}]
  labels: {app: fold}
spec:
  nodeName: a100-2
  containers:
  - name: main
    image: images.example.com/ml/pytorch:2026.1
    resources: {requests: &wants {cpu: "16", memory: 128Gi, nvidia.com/gpu: "2"}, limits: *wants}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata:
  name: scratch
  namespace: genomics
spec:
  nodeName: a100-3
  containers:
  - name: main
    image: images.example.com/ml/pytorch:2026.1
    resources: {requests: &wants {cpu: "4", memory: 32Gi, nvidia.com/gpu: "1"}, limits: *wants}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata:
  name: labeller-84c6d-r7t3v
  namespace: vision
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: labeller-84c6d, controller: true}]
  labels: {app: labeller-84c6d}
spec:
  nodeName: cpu-1
  containers:
  - name: main
    image: images.example.com/ml/tools:3
    resources: {requests: &wants {cpu: "4", memory: 16Gi}, limits: *wants}
status: {phase: Running}
