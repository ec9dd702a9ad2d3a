/* The controllers and webhooks that workloads depend on. */
#include "core/doctor/patient.h"

static const struct controller controllers[] = {
    { KIND_RAY_CLUSTER, "the KubeRay operator", "kuberay-operator" },
    { KIND_RAY_JOB, "the KubeRay operator", "kuberay-operator" },
    { KIND_PYTORCH_JOB, "the training operator", "training-operator" },
    { KIND_NOTEBOOK, "the notebook controller", "notebook-controller" },
    { KIND_INFERENCE_SERVICE, "the KServe controller", "kserve-controller" },
    { KIND_WORKLOAD, "Kueue", "kueue-controller" },
    { KIND_COUNT, "the CodeFlare operator", "codeflare-operator" },
};

const struct controller *controller_of(const struct kind *kind)
{
    for (size_t i = 0; i < COUNT_OF(controllers); i++)
        if (controllers[i].kind == kind_id_of(kind))
            return &controllers[i];
    return NULL;
}

static bool is_serving(const struct pod *pod)
{
    vec_each(container, &pod->trouble->containers)
        if (*container->waiting)
            return false;
    return pod->phase == POD_RUNNING && !pod->trouble->not_ready && !pod->object.terminating;
}

static const char *pod_fault(struct arena *arena, const struct pod *pod)
{
    const struct container_trouble *container = pod->trouble->containers.items;

    return arena_printf(
        arena, "pod %s is %s%s", target_path(arena, pod->object.id),
        container ? arena_printf(arena, "in %s", text_or(container->waiting, container->ended))
        : pod->phase == POD_RUNNING ? "not ready"
                                    : pod_phase_name(pod->phase),
        container && *container->waiting && *container->ended
            ? arena_printf(arena, " after %s", container->ended)
            : "");
}

const char *controller_fault(struct arena *arena, const struct cluster *cluster, const char *name)
{
    const char *fault = NULL;

    cluster_each(object, cluster, KIND_POD) {
        if (!strstr(object->id.name, name))
            continue;
        if (is_serving(as_pod(object)))
            return NULL;
        fault = fault ? fault : pod_fault(arena, as_pod(object));
    }
    cluster_each(object, cluster, KIND_DEPLOYMENT) {
        int64_t wanted = doc_integer(object->doc, "spec.replicas", 1);

        if (!fault && strstr(object->id.name, name) &&
            (wanted == 0 || doc_at(object->doc, "status")) &&
            doc_integer(object->doc, "status.readyReplicas", 0) == 0)
            fault = arena_printf(arena, "Deployment %s %s", target_path(arena, object->id),
                                 wanted ? "has no ready pod" : "is scaled to 0");
    }
    return fault;
}

void examine_controllers(const struct cluster *cluster, struct target target,
                         struct findings *findings)
{
    for (size_t i = 0; i < COUNT_OF(controllers); i++) {
        const char *fault = controllers[i].kind == KIND_RAY_JOB
                                ? NULL
                                : controller_fault(findings->arena, cluster, controllers[i].name);

        if (!fault)
            continue;
        finding_add(findings, SEVERITY_WARNING, CAUSE_OPERATOR_DOWN, target,
                    "New work may not start, since %s is down: %s", controllers[i].title, fault);
        finding_remedy(findings, "Read the log of the %s pod, and restart it", controllers[i].name);
    }
}

static const char *backend_fault(struct arena *arena, const struct cluster *cluster,
                                 const char *name)
{
    cluster_each(service, cluster, KIND_SERVICE) {
        label_map selector = labels_decode(
            arena, streq(service->id.name, name) ? doc_at(service->doc, "spec.selector") : NULL);

        if (selector.count == 0)
            continue;
        cluster_each(pod, cluster, KIND_POD)
            if (streq(pod->id.namespace, service->id.namespace) &&
                !labels_mismatch(&pod->labels, &selector) && !is_serving(as_pod(pod)))
                return pod_fault(arena, as_pod(pod));
    }
    return NULL;
}

/* A service such as kueue-webhook-service is named after its operator. */
static void advise_restart(const struct cluster *cluster, const char *service,
                           struct findings *findings)
{
    const char *end = strstr(service, "-webhook");
    const char *stem =
        arena_strndup(findings->arena, service, end ? (size_t)(end - service) : strlen(service));
    const char *fault = text_or(backend_fault(findings->arena, cluster, service),
                                *stem ? controller_fault(findings->arena, cluster, stem) : NULL);

    if (fault)
        finding_evidence(findings, "The %s", fault);
    finding_remedy(findings,
                   "Restart the %s pod, and check that its log says it is serving the webhook",
                   text_or(stem, "webhook's"));
}

static const char *quoted_after(struct arena *arena, const char *message, const char *lead)
{
    const char *at = strstr(message, lead);

    return at ? arena_strndup(arena, at + strlen(lead), strcspn(at + strlen(lead), "\"")) : "";
}

bool diagnose_refusal(const struct cluster *cluster, struct target target, const char *subject,
                      const char *message, struct findings *findings)
{
    struct arena *arena = findings->arena;
    const char *quota = strstr(message, "exceeded quota: "),
               *service = quoted_after(arena, message, "service \"");

    if (strstr(message, "failed calling webhook")) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_WEBHOOK_DOWN, target,
                    "%s is refused because the webhook %s does not answer%s%s", subject,
                    quoted_after(arena, message, "webhook \""), *service ? ": nothing serves " : "",
                    service);
        finding_evidence(findings, "The API server says: %s", message);
        advise_restart(cluster, service, findings);
    } else if (quota || (quota = strstr(message, "failed quota: "))) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_RESOURCE_QUOTA, target,
                    "%s is refused by ResourceQuota %s", subject, strchr(quota, ':') + 2);
        finding_remedy(findings,
                       "Raise the quota, ask for less, or stop other work in the project");
    } else if (strstr(message, "is forbidden: User \"")) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_FORBIDDEN, target,
                    "%s is refused because %s lacks the right", subject,
                    quoted_after(arena, message, "User \""));
        finding_evidence(findings, "The API server says: %s", message);
        finding_remedy(findings, "Bind a role that allows it");
    } else {
        return false;
    }
    return true;
}

/* 1 if the service has a ready endpoint, 0 if it has none, -1 if no endpoints are listed for it. */
static int endpoints_ready(const struct cluster *cluster, const char *namespace, const char *name)
{
    const struct object *endpoints = cluster_find(cluster, KIND_ENDPOINTS, namespace, name);
    int ready = endpoints ? 0 : -1;

    doc_each(subset, endpoints ? doc_at(endpoints->doc, "subsets") : NULL)
        ready |= json_array_size(doc_at(subset, "addresses")) > 0;
    cluster_each(slice, cluster, KIND_ENDPOINT_SLICE) {
        if (!streq(slice->id.namespace, namespace) ||
            !streq(labels_value(&slice->labels, "kubernetes.io/service-name"), name))
            continue;
        ready = ready > 0;
        doc_each(endpoint, doc_at(slice->doc, "endpoints"))
            ready |= doc_flag(endpoint, "conditions.ready", true);
    }
    return ready;
}

static bool service_is_down(struct arena *arena, const struct cluster *cluster,
                            const char *namespace, const char *name)
{
    const struct object *service = cluster_find(cluster, KIND_SERVICE, namespace, name);
    label_map selector =
        labels_decode(arena, service ? doc_at(service->doc, "spec.selector") : NULL);
    int ready = endpoints_ready(cluster, namespace, name);
    bool any_pod = false;

    if (ready >= 0 || (service && streq(doc_text(service->doc, "spec.type"), "ExternalName")))
        return ready == 0;
    if (!cluster->recorded)
        return cluster_knows(cluster, KIND_BIT(KIND_ENDPOINT_SLICE) | KIND_BIT(KIND_SERVICE));
    /* Dumps seldom hold endpoints, so the pods have to tell. */
    cluster_each(pod, cluster, KIND_POD) {
        any_pod = true;
        if (streq(pod->id.namespace, namespace) && is_serving(as_pod(pod)) &&
            (selector.count ? !labels_mismatch(&pod->labels, &selector)
                            : strncmp(pod->id.name, name, strcspn(name, "-")) == 0))
            return false;
    }
    return any_pod && (service || controller_fault(arena, cluster,
                                                   arena_strndup(arena, name, strcspn(name, "-"))));
}

static string_list guarded_workloads(struct arena *arena, const json_t *webhook)
{
    string_list guarded = { 0 };

    doc_each(rule, doc_at(webhook, "rules")) {
        string_list operations = doc_strings(arena, rule, "operations"),
                    resources = doc_strings(arena, rule, "resources");

        if (!strings_contain(&operations, "CREATE") && !strings_contain(&operations, "*"))
            continue;
        vec_each(resource, &resources) {
            const struct kind *kind = kind_by_word(*resource);

            if (**resource == '*' || (kind && (KINDS_WITH_PODS & KIND_BIT(kind_id_of(kind)))))
                strings_add_once(arena, &guarded, kind ? kind->plural : "objects");
        }
    }
    return guarded;
}

static void examine_webhook(const struct cluster *cluster, const struct object *configuration,
                            const json_t *webhook, const char *namespace, struct findings *findings)
{
    struct arena *arena = findings->arena;
    const struct object *project =
        namespace ? cluster_find(cluster, KIND_NAMESPACE, "", namespace) : NULL;
    struct selector projects = selector_decode(arena, doc_at(webhook, "namespaceSelector"));
    const char *service = doc_text(webhook, "clientConfig.service.name"),
               *home = doc_text(webhook, "clientConfig.service.namespace");
    string_list guarded = guarded_workloads(arena, webhook);

    if (!*service || guarded.count == 0 || streq(doc_text(webhook, "failurePolicy"), "Ignore") ||
        (project && !projects.nothing && !selector_matches(&projects, project)) ||
        !service_is_down(arena, cluster, home, service))
        return;
    vec_each(finding, &findings->list) {
        if (finding->cause == CAUSE_WEBHOOK_DOWN && strstr(finding->summary, service)) {
            vec_push(arena, &finding->evidence,
                     arena_printf(arena, "So are %s, by %s", strings_phrase(arena, &guarded, 4),
                                  doc_text(webhook, "name")));
            return;
        }
    }
    finding_add(
        findings, SEVERITY_ERROR, CAUSE_WEBHOOK_DOWN, configuration->id,
        "New %s are refused: the webhook %s must be called, but its service %s/%s has no endpoints",
        strings_phrase(arena, &guarded, 4), doc_text(webhook, "name"), home, service);
    advise_restart(cluster, service, findings);
}

void examine_webhooks(const struct cluster *cluster, const char *namespace,
                      struct findings *findings)
{
    for (enum kind_id id = KIND_MUTATING_WEBHOOKS; id <= KIND_VALIDATING_WEBHOOKS; id++)
        cluster_each(configuration, cluster, id)
            doc_each(webhook, doc_at(configuration->doc, "webhooks"))
                examine_webhook(cluster, configuration, webhook, namespace, findings);
}
