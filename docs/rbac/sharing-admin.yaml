# Lets `node share` add layouts and sharing configurations, and `undo` remove them. See ../sharing.md.
# Bind it with a RoleBinding in the GPU operator's namespace alone, together with gpuadm-sharing-reader.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpuadm-sharing-admin
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, create, patch, delete]
