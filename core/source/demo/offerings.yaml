# The ROCm image's recommendation is not JSON, and the import of geo-tools has failed.
apiVersion: image.openshift.io/v1
kind: ImageStream
metadata:
  name: pytorch
  namespace: redhat-ods-applications
  labels: {opendatahub.io/notebook-image: "true"}
  annotations:
    opendatahub.io/notebook-image-name: PyTorch
    opendatahub.io/notebook-image-desc: JupyterLab with PyTorch and CUDA
    opendatahub.io/notebook-image-order: "10"
    opendatahub.io/recommended-accelerators: '["nvidia.com/gpu"]'
spec:
  tags:
  - name: "2025.2"
    from: {kind: DockerImage, name: "images.example.com/ml/pytorch:2025.2"}
    annotations: {opendatahub.io/image-tag-outdated: "true"}
  - name: "2026.1"
    from: {kind: DockerImage, name: "images.example.com/ml/pytorch:2026.1"}
    annotations:
      opendatahub.io/notebook-software: '[{"name":"Python","version":"3.12"},{"name":"CUDA","version":"12.8"}]'
      opendatahub.io/notebook-python-dependencies: '[{"name":"PyTorch","version":"2.9"},{"name":"NumPy","version":"2.3"}]'
status:
  tags: [{tag: "2025.2", items: [{generation: 1}]}, {tag: "2026.1", items: [{generation: 1}]}]
---
apiVersion: image.openshift.io/v1
kind: ImageStream
metadata:
  name: gaudi-lab
  namespace: redhat-ods-applications
  labels: {app.kubernetes.io/created-by: byon, opendatahub.io/notebook-image: "true"}
  annotations:
    opendatahub.io/notebook-image-name: Gaudi Lab
    opendatahub.io/notebook-image-creator: admin
    opendatahub.io/recommended-accelerators: '["habana.ai/gaudi"]'
spec:
  tags: [{name: "1.22", from: {kind: DockerImage, name: "images.example.com/ml/gaudi:1.22"}}]
status:
  tags: [{tag: "1.22", items: [{generation: 1}]}]
---
apiVersion: image.openshift.io/v1
kind: ImageStream
metadata:
  name: geo-tools
  namespace: redhat-ods-applications
  labels: {app.kubernetes.io/created-by: byon, opendatahub.io/notebook-image: "true"}
  annotations:
    opendatahub.io/notebook-image-name: Geo Tools
    opendatahub.io/notebook-image-creator: admin
spec:
  tags: [{name: "4", from: {kind: DockerImage, name: "images.example.com/ml/geo-tools:4"}}]
status:
  tags:
  - tag: "4"
    conditions: [{type: ImportSuccess, status: "False", reason: NotFound, message: manifest unknown}]
---
apiVersion: image.openshift.io/v1
kind: ImageStream
metadata:
  name: rocm
  namespace: redhat-ods-applications
  labels: {app.kubernetes.io/created-by: byon, opendatahub.io/notebook-image: "true"}
  annotations:
    opendatahub.io/notebook-image-name: ROCm TensorFlow
    opendatahub.io/notebook-image-creator: admin
    opendatahub.io/recommended-accelerators: '[amd.com/gpu"]'
spec:
  tags: [{name: "6.4", from: {kind: DockerImage, name: "images.example.com/ml/rocm:6.4"}}]
status:
  tags: [{tag: "6.4", items: [{generation: 1}]}]
---
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: ovms
  namespace: redhat-ods-applications
  labels: {opendatahub.io/dashboard: "true", opendatahub.io/ootb: "true"}
  annotations: {opendatahub.io/modelServingSupport: '["single"]', opendatahub.io/apiProtocol: REST}
objects:
- apiVersion: serving.kserve.io/v1alpha1
  kind: ServingRuntime
  metadata:
    name: ovms
    annotations: {openshift.io/display-name: OpenVINO Model Server}
  spec:
    supportedModelFormats: [{name: openvino_ir}, {name: onnx}]
    containers: [{name: kserve-container, image: "images.example.com/ml/ovms:2025.4"}]
---
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: template-k3v9xq
  namespace: redhat-ods-applications
  labels: {opendatahub.io/dashboard: "true"}
  annotations: {opendatahub.io/modelServingSupport: '["single"]', opendatahub.io/apiProtocol: gRPC}
objects:
- apiVersion: serving.kserve.io/v1alpha1
  kind: ServingRuntime
  metadata:
    name: triton
    annotations: {openshift.io/display-name: Triton}
  spec:
    supportedModelFormats: [{name: tensorrt}, {name: onnx}]
    containers: [{name: kserve-container, image: "images.example.com/ml/triton:25.10"}]
---
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: template-w7d2mb
  namespace: redhat-ods-applications
  labels: {opendatahub.io/dashboard: "true"}
  annotations: {opendatahub.io/modelServingSupport: '["single"]', opendatahub.io/apiProtocol: REST}
objects:
- apiVersion: serving.kserve.io/v1alpha1
  kind: ServingRuntime
  metadata:
    name: vllm-cuda
    annotations:
      openshift.io/display-name: vLLM for NVIDIA
      opendatahub.io/recommended-accelerators: '["nvidia.com/gpu"]'
  spec:
    supportedModelFormats: [{name: vLLM}]
    containers: [{name: kserve-container, image: "images.example.com/ml/vllm:0.11"}]
