# A stand-in, with some of the standard layouts for an A100 80GB.
apiVersion: v1
kind: ConfigMap
metadata: {name: default-mig-parted-config}
data:
  config.yaml: |
    version: v1
    mig-configs:
      all-disabled: [{devices: all, mig-enabled: false}]
      all-balanced: [{devices: all, mig-enabled: true, mig-devices: {1g.10gb: 2, 2g.20gb: 1, 3g.40gb: 1}}]
      all-1g.10gb: [{devices: all, mig-enabled: true, mig-devices: {1g.10gb: 7}}]
      all-1g.20gb: [{devices: all, mig-enabled: true, mig-devices: {1g.20gb: 4}}]
      all-2g.20gb: [{devices: all, mig-enabled: true, mig-devices: {2g.20gb: 3}}]
      all-3g.40gb: [{devices: all, mig-enabled: true, mig-devices: {3g.40gb: 2}}]
      all-7g.80gb: [{devices: all, mig-enabled: true, mig-devices: {7g.80gb: 1}}]
