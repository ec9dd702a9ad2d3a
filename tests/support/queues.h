/* Kueue's objects as YAML, to put small clusters together from. The project is `lab`. */
#pragma once

#define KUEUE_OBJECT(kind, metadata, rest)                                                         \
    "---\n{apiVersion: kueue.x-k8s.io/v1beta1, kind: " kind ", metadata: {" metadata "}, " rest    \
    "}\n"
#define FLAVOR(name, spec) KUEUE_OBJECT("ResourceFlavor", "name: " name, "spec: {" spec "}")
/* Four nvidia.com/gpu in the flavor `cards`. `spec` is empty or ends with a comma. */
#define CLUSTER_QUEUE(spec)                                                                        \
    KUEUE_OBJECT(                                                                                  \
        "ClusterQueue", "name: shared",                                                            \
        "spec: {" spec                                                                             \
        " namespaceSelector: {}, resourceGroups: [{coveredResources: [nvidia.com/gpu], flavors: "  \
        "[{name: cards, resources: [{name: nvidia.com/gpu, nominalQuota: 4}]}]}]}")
#define LOCAL_QUEUE(name, spec)                                                                    \
    KUEUE_OBJECT("LocalQueue", "namespace: lab, name: " name, "spec: {" spec "}")
#define QUEUES(spec)                                                                               \
    FLAVOR("cards", "") CLUSTER_QUEUE(spec) LOCAL_QUEUE("main", "clusterQueue: shared")

/* `settings` are YAML's KEY: VALUE pairs, joined by commas. */
#define KUEUE_CONFIG(namespace, version, settings)                                                 \
    "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: kueue-manager-config, "               \
    "namespace: " namespace "}, data: {controller_manager_config.yaml: '{apiVersion: "             \
                            "config.kueue.x-k8s.io/" version ", " settings "}'}}\n"

/* Pods that each take one GPU. */
#define TEMPLATE(spec)                                                                             \
    "template: {spec: {" spec                                                                      \
    " containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}"
#define WORKLOAD(name, pods, spec, status)                                                         \
    KUEUE_OBJECT("Workload", "namespace: lab, name: " name,                                        \
                 "spec: {" spec " queueName: main, podSets: [{name: main, count: " pods            \
                 ", " TEMPLATE("") "}]}, status: {" status "}")
#define RESERVED(pods)                                                                             \
    "admission: {clusterQueue: shared, podSetAssignments: [{name: main, flavors: "                 \
    "{nvidia.com/gpu: cards}, resourceUsage: {nvidia.com/gpu: " pods "}}]}"
#define RUNNING(name, pods)                                                                        \
    WORKLOAD(name, pods, "", RESERVED(pods) ", conditions: [{type: Admitted, status: 'True'}]")
