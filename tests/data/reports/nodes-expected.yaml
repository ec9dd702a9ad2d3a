# Model-written clusters, after public bug reports. `node` is the one that is at fault, if any.
gpu-lost-a.yaml:
  right: "The node is at fault, not the workload: it has lost a GPU and its kubelet rejects every GPU pod, so cordon and repair it."
  target: deployment/subtitle-api -n captions
  exit: 3
  cause: gpu-fault
  mentions: ["ash-gpu-1"]
  mustNot: ["workload-failed", "crash-loop", "gpus-exhausted"]
  node: ash-gpu-1
reboot-rejected-a.yaml:
  right: "The kubelet rejected the pod after a reboot because the device plugin had not registered yet; the node is healthy now, so recreate the pod."
  target: pod/point-dev -n lidar
  exit: 3
  cause: pod-refused
  mentions: ["cob-acc-0", "nvidia.com/gpu"]
  mustNot: ["workload-failed", "crash-loop", "device-plugin-missing"]
no-nvidia-runtime-a.yaml:
  right: "The node offers no GPUs because its plugin pod cannot get a sandbox: the container runtime has no handler called nvidia."
  target: job/stars-fit -n reviews
  exit: 3
  cause: device-plugin-missing
  mentions: ["eel-gpu-0", "sandbox"]
  mustNot: ["gpus-exhausted", "unknown-identifier"]
  node: eel-gpu-0
plugin-untolerated-a.yaml:
  right: "No plugin pod runs on the node because its DaemonSet does not tolerate the node's taint; add that toleration to the operator's settings."
  target: job/flight-sim -n drones
  exit: 3
  cause: device-plugin-missing
  mentions: ["ink-gpu-new", "gpu-type", "nvidia-device-plugin-daemonset"]
  mustNot: ["gpus-exhausted", "unknown-identifier"]
  node: ink-gpu-new
mig-wedged-a.yaml:
  right: "The MIG change on the node is stuck (mig.config.state, plugin paused-for-mig-change); look at the MIG manager, and do not change the request."
  target: notebook/lab-five -n course
  exit: 3
  cause: device-plugin-missing
  mentions: ["koa-a100", "paused-for-mig-change"]
  mustNot: ["unknown-identifier", "gpus-exhausted"]
  node: koa-a100
driver-in-use-a.yaml:
  right: "The driver pod's k8s-driver-manager is failing while a running pod still holds a GPU there; stop that pod or reboot the node."
  target: job/accent -n speech
  exit: 3
  cause: device-plugin-missing
  mentions: ["mew-gpu-3", "nvidia-driver-daemonset-sl5dv", "dictation"]
  mustNot: ["gpus-exhausted"]
  node: mew-gpu-3
rollout-deadlock-a.yaml:
  right: "The rollout is deadlocked on its own old pod; waiting will not help, so use Recreate or maxSurge 0 with maxUnavailable 1."
  target: deployment/helper-llm -n chat
  exit: 3
  cause: deadlock
  mentions: ["helper-llm-9zgb8ws7dr-965ps", "maxSurge"]
  mustNot: []
no-scale-up-a.yaml:
  right: "The autoscaler declined to add a node (NotTriggerScaleUp); quote its reason and mend the node group, since the request is right."
  target: job/frames -n render
  exit: 3
  cause: scale-up-refused
  mentions: ["scale-up"]
  mustNot: ["unknown-identifier"]
scaling-up-a.yaml:
  right: "Nothing is misconfigured: the autoscaler is adding a node from the named group, so wait."
  target: inferenceservice/granite -n demo
  exit: 0
  cause: scaling-up
  mentions: ["urn-gpu-east-2a"]
  mustNot: ["unknown-identifier", "selector-mismatch"]
dra-unallocated-a.yaml:
  right: "The pod's ResourceClaim cannot be allocated: say that its device class has no free device, and why."
  target: pod/probe -n kelp
  exit: 3
  cause: device-plugin-missing
  mentions: ["gpu.nvidia.com"]
  mustNot: ["starting", "scheduler-missing"]
volcano-gang-a.yaml:
  right: "Volcano holds the pods because their PodGroup needs more members than exist; quote its message, since GPUs are free."
  target: pod/ring-worker-0 -n hpc
  exit: 3
  cause: other-scheduler
  mentions: ["volcano", "minAvailable"]
  mustNot: ["starting", "gpus-exhausted", "scheduler-missing", "unplaceable"]
shared-over-one-a.yaml:
  right: "The node shares its GPUs with MPS, where a pod may ask for only 1; ask for 1 or use an unshared node."
  target: pod/decoder -n asr
  exit: 3
  cause: request-exceeds-node
  mentions: ["tam-gpu-0"]
  mustNot: ["workload-failed"]
gang-deadlock-a.yaml:
  right: "The two jobs are deadlocked, each partly placed; waiting will not help, so stop one and use gang admission."
  target: pytorchjob/alpha -n labs
  exit: 3
  cause: deadlock
  mentions: ["beta"]
  mustNot: []
plugin-selector-a.yaml:
  right: "The node has AMD hardware but no plugin pod, because the DaemonSet selects a label that it lacks."
  target: deployment/transcode -n media
  exit: 3
  cause: device-plugin-missing
  mentions: ["hut-acc-1", "lab.example.com/amd-gpu"]
  mustNot: ["gpus-exhausted", "unknown-identifier"]
  node: hut-acc-1
vgpu-memory-held-a.yaml:
  right: "HAMi shares the one card, and weft-scan, which set no memory limit, was given all of its memory; the request is valid, since HAMi's scheduler counts gpumem and no node lists it."
  target: pod/dye-mixer -n loom
  exit: 3
  cause: other-scheduler
  mentions: ["weft-scan"]
  mustNot: ["unknown-identifier", "scheduler-missing", "starting"]
startup-taint-a.yaml:
  right: "The new node never finished starting: its NodePool's startup taint was not removed; mend what should remove it, and do not tolerate it."
  target: job/moth-sort -n night
  exit: 3
  cause: node-not-ready
  mentions: ["ivy-gpu-7", "example.com/agents-pending", "burst"]
  mustNot: ["gpus-exhausted", "starting"]
  node: ivy-gpu-7
health-cordon-a.yaml:
  right: "A health monitor cordoned the node for a GPU fault that its condition GpuMemWatch still reports; quote it, and repair the node before any uncordon."
  target: job/yield-model -n grain
  exit: 3
  cause: gpu-fault
  mentions: ["rye-gpu-2", "GpuMemWatch"]
  mustNot: ["gpus-exhausted"]
  node: rye-gpu-2
driver-build-fails-a.yaml:
  right: "The driver's build has failed on another node, so no module is loaded and no plugin runs; read the build's log."
  target: pod/trial -n lab
  exit: 3
  cause: device-plugin-missing
  mentions: ["nut-mi-0", "amdgpu-dkms", "pod logs openshift-amd-gpu/radeon-build-7xk-build"]
  mustNot: ["gpus-exhausted", "unknown-identifier"]
  node: nut-mi-0
