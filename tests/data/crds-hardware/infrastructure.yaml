apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: hardwareprofiles.infrastructure.opendatahub.io}
spec:
  group: infrastructure.opendatahub.io
  scope: Namespaced
  names: {kind: HardwareProfile, plural: hardwareprofiles}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  - name: v1alpha1
    served: true
    storage: false
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
