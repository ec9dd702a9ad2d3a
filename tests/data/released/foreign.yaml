# Its scheduler is one that is not modelled.
apiVersion: batch/v1
kind: Job
metadata: {name: claiming, namespace: genomics}
spec:
  template:
    spec:
      schedulerName: other
      tolerations: [{operator: Exists}]
      containers: [{name: main, image: none, resources: {limits: {nvidia.com/gpu: 1}}}]
