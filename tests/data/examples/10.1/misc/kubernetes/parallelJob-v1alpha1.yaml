# A stand-in for the manifest that LSF ships, in a version that today's servers accept.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: paralleljobs.ibm.com}
spec:
  group: ibm.com
  scope: Namespaced
  names: {kind: ParallelJob, plural: paralleljobs}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
