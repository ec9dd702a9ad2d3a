#include "core/sim/admission/scc.h"

#include "core/model/kubernetes/pod_resources.h"
#include "core/sim/admission/node_selector.h"

#define UID_RANGE ANNOTATION("openshift.io/sa.scc.uid-range")
#define GROUP_RANGE ANNOTATION("openshift.io/sa.scc.supplemental-groups")

/* What a pod asks for that restricted-v2 refuses. */
struct needs {
    struct arena *arena;
    const json_t *namespace;
    string_list list;
};

static void need(struct needs *needs, const char *what)
{
    strings_add_once(needs->arena, &needs->list, what);
}

/* Ranges are START/SIZE or START-END, joined by commas. */
static bool in_ranges(struct arena *arena, const char *text, int64_t id)
{
    string_list ranges = strings_split(arena, text, ',');

    vec_each(range, &ranges) {
        bool sized = strchr(*range, '/') != NULL;
        string_list ends = strings_split(arena, *range, sized ? '/' : '-');
        int64_t start, end;

        if (ends.count == 2 && parse_integer(ends.items[0], &start) &&
            parse_integer(ends.items[1], &end) && start >= 0 && id >= start &&
            (sized ? id - start < end : id <= end))
            return true;
    }
    return false;
}

static void check_context(struct needs *needs, const json_t *context)
{
    static const char *const flags[] = { "privileged", "allowPrivilegeEscalation" };
    const char *users = doc_text(needs->namespace, UID_RANGE);
    const struct label ids[] = { { "runAsUser", users },
                                 { "fsGroup",
                                   text_or(doc_text(needs->namespace, GROUP_RANGE), users) } };
    string_list added = doc_strings(needs->arena, context, "capabilities.add");

    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (doc_flag(context, flags[i], false))
            need(needs, flags[i]);
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        int64_t id = doc_integer(context, ids[i].key, -1);

        if (id >= 0 && !in_ranges(needs->arena, ids[i].value, id))
            need(needs, arena_printf(needs->arena, "%s %lld", ids[i].key, (long long)id));
    }
    vec_each(capability, &added)
        if (!streq(*capability, "NET_BIND_SERVICE"))
            need(needs, arena_printf(needs->arena, "the capability %s", *capability));
    if (doc_at(context, "seLinuxOptions.type"))
        need(needs, "an SELinux type");
    if (!streq(text_or(doc_text(context, "seccompProfile.type"), "RuntimeDefault"),
               "RuntimeDefault"))
        need(needs, "a seccomp profile");
}

static void check_spec(struct needs *needs, json_t *spec)
{
    static const char *const namespaces[] = { "hostNetwork", "hostPID", "hostIPC" };
    static const char *const volumes[] = { "hostPath", "nfs", "iscsi",     "fc",
                                           "cephfs",   "rbd", "flexVolume" };
    container_list containers = pod_containers(needs->arena, spec);

    check_context(needs, doc_at(spec, "securityContext"));
    vec_each(container, &containers) {
        check_context(needs, doc_at(*container, "securityContext"));
        doc_each(port, doc_at(*container, "ports"))
            if (doc_integer(port, "hostPort", 0) > 0)
                need(needs, "a hostPort");
    }
    for (size_t i = 0; i < COUNT_OF(namespaces); i++)
        if (doc_flag(spec, namespaces[i], false))
            need(needs, namespaces[i]);
    doc_each(volume, doc_at(spec, "volumes"))
        for (size_t i = 0; i < COUNT_OF(volumes); i++)
            if (doc_at(volume, volumes[i]))
                need(needs, arena_printf(needs->arena, "a volume of type %s", volumes[i]));
}

static bool is_openshift(const struct cluster *cluster, const json_t *namespace)
{
    enum coverage coverage = cluster->stores[KIND_SCHEDULER].coverage;

    return scheduler_config(cluster) || doc_at(namespace, UID_RANGE) ||
           coverage == COVERAGE_UNREADABLE || (coverage == COVERAGE_COMPLETE && !cluster->recorded);
}

const char *scc_note(struct arena *arena, const struct cluster *cluster, const json_t *written,
                     const json_t *stored)
{
    const struct object *namespace =
        cluster_find(cluster, KIND_NAMESPACE, "", doc_text(written, "metadata.namespace"));
    struct needs needs = { arena, namespace ? namespace->doc : NULL };
    const char *required = doc_text(written, ANNOTATION("openshift.io/required-scc"));

    if ((!doc_at(stored, SCC_NAME) && !is_openshift(cluster, needs.namespace)) ||
        streq(doc_text(stored, SCC_SUBJECT), "serviceaccount"))
        return NULL;
    check_spec(&needs, doc_at(written, "spec"));
    if (*required && !starts_with(required, "restricted-"))
        need(&needs, arena_printf(arena, "the SCC %s", required));
    if (needs.list.count == 0)
        return NULL;
    return arena_printf(
        arena,
        "whether the service account %s may use an SCC that allows %s; the default SCC does not%s",
        text_or(doc_text(written, "spec.serviceAccountName"), "default"),
        strings_phrase(arena, &needs.list, 4),
        stored ? ". The dry run proves nothing here, since your own SCCs counted too" : "");
}
