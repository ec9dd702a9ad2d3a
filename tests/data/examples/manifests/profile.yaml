apiVersion: dashboard.opendatahub.io/v1
kind: AcceleratorProfile
metadata: {name: gpu, namespace: redhat-ods-applications}
spec: {displayName: GPU, identifier: nvidia.com/gpu, enabled: true}
