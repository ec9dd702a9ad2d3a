apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: mlserver
  annotations:
    openshift.io/display-name: MLServer
spec:
  supportedModelFormats:
  - name: sklearn
  containers:
  - name: kserve-container
    image: images.example.com/ml/mlserver:1.7
