# Lets gpuadm reach Prometheus and the GPU exporters through the API server. See ../usage.md.
# It opens every service and pod where it is bound, so bind it with a RoleBinding in their namespaces alone.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpuadm-metrics
rules:
- apiGroups: [""]
  resources: [services/proxy, pods/proxy]
  verbs: [get]
