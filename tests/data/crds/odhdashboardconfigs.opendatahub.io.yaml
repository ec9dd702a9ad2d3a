apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: odhdashboardconfigs.opendatahub.io}
spec:
  group: opendatahub.io
  scope: Namespaced
  names: {kind: OdhDashboardConfig, plural: odhdashboardconfigs}
  versions:
  - name: v1alpha
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
