# Further changes. Bind it together with the other three roles. See ../access.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpuadm-admin-extra
rules:
# Projects, through `apply`
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, patch, delete]
- apiGroups: [""]
  resources: [resourcequotas, limitranges]
  verbs: [get, create, patch, delete]
