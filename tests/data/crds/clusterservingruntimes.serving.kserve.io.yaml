apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusterservingruntimes.serving.kserve.io}
spec:
  group: serving.kserve.io
  scope: Cluster
  names: {kind: ClusterServingRuntime, plural: clusterservingruntimes}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
