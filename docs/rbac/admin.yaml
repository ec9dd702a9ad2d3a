# All that gpuadm changes. Bind it together with gpuadm-reader. See ../access.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpuadm-admin
rules:
# Profiles
- apiGroups: [dashboard.opendatahub.io]
  resources: [acceleratorprofiles, hardwareprofiles]
  verbs: [get, create, patch, delete]
- apiGroups: [infrastructure.opendatahub.io]
  resources: [hardwareprofiles]
  verbs: [get, create, patch, delete]
# Images
- apiGroups: [image.openshift.io]
  resources: [imagestreams]
  verbs: [get, create, patch, delete]
# Runtimes
- apiGroups: [template.openshift.io]
  resources: [templates]
  verbs: [get, create, patch, delete]
- apiGroups: [serving.kserve.io]
  resources: [servingruntimes, clusterservingruntimes]
  verbs: [get, create, patch, delete]
# Order and state
- apiGroups: [opendatahub.io]
  resources: [odhdashboardconfigs]
  resourceNames: [odh-dashboard-config]
  verbs: [get, patch]
# Nodes
- apiGroups: [""]
  resources: [nodes]
  verbs: [patch]
# Queues
- apiGroups: [kueue.x-k8s.io]
  resources: [localqueues, clusterqueues, resourceflavors]
  verbs: [get, create, patch, delete]
# LSF. Kubernetes cannot tie a creation to a name.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [create]
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [lsf]
  verbs: [get, delete]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [create]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [paralleljobs.ibm.com]
  verbs: [get, delete]
