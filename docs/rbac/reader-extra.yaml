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
  resources: [llminferenceservices, llminferenceserviceconfigs]
  verbs: [list, watch]
- apiGroups: [batch]
  resources: [cronjobs]
  verbs: [list, watch]
- apiGroups: [jobset.x-k8s.io]
  resources: [jobsets]
  verbs: [list, watch]
- apiGroups: [leaderworkerset.x-k8s.io]
  resources: [leaderworkersets]
  verbs: [list, watch]
- apiGroups: [trainer.kubeflow.org]
  resources: [trainjobs, trainingruntimes, clustertrainingruntimes]
  verbs: [list, watch]
- apiGroups: [workload.codeflare.dev]
  resources: [appwrappers]
  verbs: [list, watch]
- apiGroups: [ray.io]
  resources: [rayservices]
  verbs: [list, watch]
- apiGroups: [kubeflow.org]
  resources: [tfjobs, xgboostjobs, paddlejobs, jaxjobs, mpijobs]
  verbs: [list, watch]
# The projects and kinds that Red Hat's Kueue manages
- apiGroups: [kueue.openshift.io]
  resources: [kueues]
  verbs: [list, watch]
# Nodes that can come, and taints that come back
- apiGroups: [machine.openshift.io]
  resources: [machines, machinesets]
  verbs: [list, watch]
- apiGroups: [karpenter.sh]
  resources: [nodeclaims, nodepools]
  verbs: [list, watch]
# OpenShift's default node selector and scheduler profile, and quotas that projects share
- apiGroups: [config.openshift.io]
  resources: [schedulers]
  verbs: [list, watch]
- apiGroups: [quota.openshift.io]
  resources: [clusterresourcequotas]
  verbs: [list, watch]
