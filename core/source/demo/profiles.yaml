# The Gaudi profile misspells its toleration, and nvidia.com/mig-3g.40gb has no profile.
apiVersion: opendatahub.io/v1alpha
kind: OdhDashboardConfig
metadata: {name: odh-dashboard-config, namespace: redhat-ods-applications}
spec:
  dashboardConfig: {disableHardwareProfiles: true}
---
apiVersion: dashboard.opendatahub.io/v1
kind: AcceleratorProfile
metadata:
  name: a100
  namespace: redhat-ods-applications
  annotations: {opendatahub.io/modified-date: "2026-03-02T08:00:00.000Z"}
spec:
  displayName: NVIDIA A100
  description: Whole cards for training
  enabled: true
  identifier: nvidia.com/gpu
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
---
apiVersion: dashboard.opendatahub.io/v1
kind: AcceleratorProfile
metadata:
  name: h100
  namespace: redhat-ods-applications
  annotations: {opendatahub.io/modified-date: "2026-03-02T08:00:00.000Z"}
spec:
  displayName: NVIDIA H100
  description: For large language models
  enabled: true
  identifier: nvidia.com/gpu
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  - {key: pool, operator: Equal, value: h100, effect: NoSchedule}
---
apiVersion: dashboard.opendatahub.io/v1
kind: AcceleratorProfile
metadata:
  name: mig-small
  namespace: redhat-ods-applications
  annotations: {opendatahub.io/modified-date: "2026-03-02T08:00:00.000Z"}
spec:
  displayName: A100 slice (10 GB)
  description: One seventh of a card
  enabled: true
  identifier: nvidia.com/mig-1g.10gb
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
---
apiVersion: dashboard.opendatahub.io/v1
kind: AcceleratorProfile
metadata:
  name: l4-shared
  namespace: redhat-ods-applications
  annotations: {opendatahub.io/modified-date: "2026-03-02T08:00:00.000Z"}
spec:
  displayName: NVIDIA L4 (shared)
  description: Time-sliced, for courses
  enabled: true
  identifier: nvidia.com/gpu.shared
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
---
apiVersion: dashboard.opendatahub.io/v1
kind: AcceleratorProfile
metadata:
  name: mi300x
  namespace: redhat-ods-applications
  annotations: {opendatahub.io/modified-date: "2026-03-02T08:00:00.000Z"}
spec:
  displayName: AMD MI300X
  description: Still being evaluated
  enabled: false
  identifier: amd.com/gpu
  tolerations:
  - {key: amd.com/gpu, operator: Exists, effect: NoSchedule}
---
apiVersion: dashboard.opendatahub.io/v1
kind: AcceleratorProfile
metadata:
  name: gaudi
  namespace: redhat-ods-applications
  annotations: {opendatahub.io/modified-date: "2026-03-02T08:00:00.000Z"}
spec:
  displayName: Habana Gaudi
  description: First-generation Gaudi devices
  enabled: true
  identifier: habana.ai/gaudi
  tolerations:
  - {key: habana.ai/guadi, operator: Exists, effect: NoSchedule}
