# Further kinds that gpuadm reads if it may. It changes nothing and sees no Secret. See ../access.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpuadm-reader-extra
rules:
# Workloads
- apiGroups: [apps]
  resources: [daemonsets]
  verbs: [watch]
- apiGroups: [serving.kserve.io]
  resources: [llminferenceservices]
  verbs: [list, watch]
# Nodes that can come, and taints that come back
- apiGroups: [machine.openshift.io]
  resources: [machines, machinesets]
  verbs: [list, watch]
