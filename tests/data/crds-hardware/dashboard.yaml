apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: hardwareprofiles.dashboard.opendatahub.io}
spec:
  group: dashboard.opendatahub.io
  scope: Namespaced
  names: {kind: HardwareProfile, plural: hardwareprofiles}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
