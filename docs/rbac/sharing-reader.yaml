# Lets gpuadm read the GPU operator's layouts and sharing configurations. See ../sharing.md.
# It opens every ConfigMap where it is bound, so bind it with a RoleBinding in the operator's namespace alone.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpuadm-sharing-reader
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, watch]
