/* Admission webhooks that nothing serves, and what an API server says when it refuses. */
#include "core/diagnose/diagnosis.h"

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
                !labels_mismatch(&pod->labels, &selector) && !pod_is_serving(as_pod(pod)))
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
    return text_or(text_after(arena, message, lead, "\""), "");
}

/* A call that was made and failed names the service only in its address. "" if there is none. */
static const char *service_in(struct arena *arena, const char *message)
{
    const char *address =
        strstr(message, ".svc:") ? text_after(arena, message, "https://", ".") : NULL;

    return text_or(quoted_after(arena, message, "service \""), text_or(address, ""));
}

bool diagnose_refusal(const struct cluster *cluster, struct target target, const char *subject,
                      const char *message, struct findings *findings)
{
    struct arena *arena = findings->arena;
    const char *quota = strstr(message, "exceeded quota: "), *service = service_in(arena, message);

    if (strstr(message, "failed calling webhook")) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_WEBHOOK_DOWN, target,
                    "%s is refused because the webhook %s does not answer%s%s", subject,
                    quoted_after(arena, message, "webhook \""), *service ? ": nothing serves " : "",
                    service);
        finding_evidence(findings, "The API server says: %s", message);
        advise_restart(cluster, service, findings);
    } else if (quota || (quota = strstr(message, "failed quota: "))) {
        const char *name = text_after(arena, quota, ": ", ",:");
        bool shared = !cluster_find(cluster, KIND_RESOURCE_QUOTA, target.namespace, name) &&
                      cluster_find(cluster, KIND_CLUSTER_QUOTA, "", name);

        finding_add(findings, SEVERITY_ERROR, CAUSE_RESOURCE_QUOTA, target,
                    "%s is refused by %sResourceQuota %s", subject, shared ? "Cluster" : "",
                    strchr(quota, ':') + 2);
        finding_remedy(findings,
                       "Raise the quota, ask for less, or stop other work in the project");
    } else if (strstr(message, FORBIDDEN_WORDS)) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_FORBIDDEN, target,
                    "%s is refused because %s lacks the permission", subject,
                    quoted_after(arena, message, "User \""));
        finding_evidence(findings, "The API server says: %s", message);
        finding_remedy(findings, "Bind a role that allows it");
    } else {
        return false;
    }
    return true;
}

enum endpoints { ENDPOINTS_UNLISTED, ENDPOINTS_NONE_READY, ENDPOINTS_READY };

static enum endpoints endpoints_of(const struct cluster *cluster, const char *namespace,
                                   const char *service)
{
    const struct object *old = cluster_find(cluster, KIND_ENDPOINTS, namespace, service);
    struct object_span slices = cluster_within(cluster, KIND_ENDPOINT_SLICE, namespace);
    bool listed = old != NULL;

    doc_each(subset, old ? doc_at(old->doc, "subsets") : NULL)
        if (json_array_size(doc_at(subset, "addresses")) > 0)
            return ENDPOINTS_READY;
    vec_each(slice, &slices) {
        if (!streq(labels_value(&(*slice)->labels, "kubernetes.io/service-name"), service))
            continue;
        listed = true;
        doc_each(endpoint, doc_at((*slice)->doc, "endpoints"))
            if (doc_flag(endpoint, "conditions.ready", true))
                return ENDPOINTS_READY;
    }
    return listed ? ENDPOINTS_NONE_READY : ENDPOINTS_UNLISTED;
}

bool webhook_is_back(struct arena *arena, const struct cluster *cluster, const char *message)
{
    const char *name = service_in(arena, message);

    cluster_each(service, cluster, KIND_SERVICE)
        if (streq(service->id.name, name) &&
            endpoints_of(cluster, service->id.namespace, name) == ENDPOINTS_READY)
            return true;
    return false;
}

/* Dumps seldom hold endpoints, so the pods have to tell. `service` may be missing too. */
static bool has_no_backend(struct arena *arena, const struct cluster *cluster,
                           const struct object *service, const char *namespace, const char *name)
{
    label_map selector =
        labels_decode(arena, service ? doc_at(service->doc, "spec.selector") : NULL);
    struct object_span pods = cluster_within(cluster, KIND_POD, namespace);
    const char *stem = arena_strndup(arena, name, strcspn(name, "-"));

    vec_each(pod, &pods)
        if (pod_is_serving(as_pod(*pod)) &&
            (selector.count ? !labels_mismatch(&(*pod)->labels, &selector)
                            : starts_with((*pod)->id.name, stem)))
            return false;
    return cluster_count(cluster, KIND_POD) > 0 &&
           (service || controller_fault(arena, cluster, stem));
}

static bool service_is_down(struct arena *arena, const struct cluster *cluster,
                            const char *namespace, const char *name)
{
    const struct object *service = cluster_find(cluster, KIND_SERVICE, namespace, name);
    enum endpoints endpoints = endpoints_of(cluster, namespace, name);

    if (endpoints != ENDPOINTS_UNLISTED)
        return endpoints == ENDPOINTS_NONE_READY;
    if (service && streq(doc_text(service->doc, "spec.type"), "ExternalName"))
        return false;
    if (cluster->recorded)
        return has_no_backend(arena, cluster, service, namespace, name);
    return cluster_knows(cluster, KIND_BIT(KIND_ENDPOINT_SLICE) | KIND_BIT(KIND_SERVICE));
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

            if (**resource == '*' || kind_among(kind, KINDS_WITH_PODS))
                strings_add_once(arena, &guarded, kind ? kind->plural : "objects");
        }
    }
    return guarded;
}

/* A project whose labels cannot be seen may be among those that are selected. */
static bool covers_project(struct arena *arena, const struct cluster *cluster,
                           const json_t *webhook, const char *namespace)
{
    struct selector projects = selector_decode(arena, doc_at(webhook, "namespaceSelector"));
    label_map labels;

    if (!namespace || projects.nothing || !cluster_find(cluster, KIND_NAMESPACE, "", namespace))
        return true;
    labels = namespace_labels(arena, cluster, namespace);
    return selector_matches_labels(&projects, &labels);
}

static void examine_webhook(const struct cluster *cluster, const struct object *configuration,
                            const json_t *webhook, const char *namespace, struct findings *findings)
{
    struct arena *arena = findings->arena;
    const char *service = doc_text(webhook, "clientConfig.service.name"),
               *home = doc_text(webhook, "clientConfig.service.namespace");
    string_list guarded = guarded_workloads(arena, webhook);

    if (!*service || guarded.count == 0 || streq(doc_text(webhook, "failurePolicy"), "Ignore") ||
        !covers_project(arena, cluster, webhook, namespace) ||
        !service_is_down(arena, cluster, home, service))
        return;
    vec_each(finding, &findings->list) {
        if (finding->cause == CAUSE_WEBHOOK_DOWN && strstr(finding->summary, service)) {
            vec_push(arena, &finding->evidence,
                     arena_printf(arena, "Also refused: %s, by %s",
                                  strings_phrase(arena, &guarded, 4), doc_text(webhook, "name")));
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
