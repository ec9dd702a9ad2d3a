# It fits only by preempting.
apiVersion: v1
kind: Pod
metadata: {name: urgent, namespace: vision}
spec:
  priorityClassName: urgent
  tolerations: [{operator: Exists}]
  nodeSelector: {kubernetes.io/hostname: h100-2}
  containers: [{name: main, image: none, resources: {limits: {nvidia.com/gpu: 8}}}]
