/* From the fields of `simulate fit` and `simulate admit` to the workload that they ask about. */
#include "tui/commands/simulate/simulate.h"

#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/profile_user.h"
#include "core/model/dashboard/profile_webhook.h"
#include "core/model/dashboard/size.h"
#include "core/probe/probe.h"
#include "core/sim/dra/claim_spec.h"
#include "tui/cli/manifests.h"
#include "tui/cli/operand.h"
#include "tui/commands/profile/profile.h"

static bool apply_size(const struct call *call, json_t *resources, struct error *err)
{
    static const char *const basics[] = { "cpu", "memory" };
    const char *name = values_text(&call->values, "size");
    json_t *size = name ? size_resources(call->arena, call->cluster, name) : NULL;
    string_list names = size_names(call->arena, call->cluster);

    if (name && !size)
        return fail_field(err, "--size", "there is no size \"%s\"; choose from %s", name,
                          strings_join(call->arena, &names, ", "));
    json_object_update_recursive(resources, size);
    for (size_t i = 0; i < COUNT_OF(basics); i++) {
        const char *text = values_text(&call->values, basics[i]);
        int64_t amount;

        if (!text)
            continue;
        if (!amount_parse(basics[i], text, &amount) || amount < 0)
            return fail_field(err, arena_printf(call->arena, "--%s", basics[i]),
                              "\"%s\" is not an amount such as 4, 500m or 16Gi", text);
        doc_set(resources, doc_path_join(call->arena, "requests", basics[i]), doc_string(text));
        doc_set(resources, doc_path_join(call->arena, "limits", basics[i]), doc_string(text));
    }
    return true;
}

static bool read_profile(const struct call *call, struct candidate *candidate, struct error *err)
{
    struct profile *profile = arena_new(call->arena, struct profile);

    if (!call_load(call, KINDS_PROFILE | KINDS_DASHBOARD, err) ||
        !find_profile_for_project(call, values_text(&call->values, "profile"), profile, err))
        return false;
    call_probe_admission(call);
    *candidate = candidate_of_profile(call->arena, profile, call->namespace,
                                      values_number(&call->values, "count", 0));
    return apply_size(
        call, doc_at(candidate_only_set(candidate)->pod, "spec.containers[0].resources"), err);
}

/* True if some of the object's pods cannot be worked out. */
static bool note_gap(const struct call *call, const struct cluster *cluster, const json_t *doc,
                     struct candidate *candidate)
{
    const char *gap = pod_sets_gap(call->arena, cluster, doc);

    if (gap)
        vec_push(call->arena, &candidate->unread,
                 arena_printf(call->arena, "The pods of %s %s could not be worked out: %s",
                              doc_text(doc, "kind"), doc_text(doc, "metadata.name"), gap));
    return gap != NULL;
}

static bool read_object(const struct call *call, struct candidate *candidate, struct error *err)
{
    const struct candidate_job *job;
    const struct object *object;
    json_t *doc;

    if (!call_load(call, KINDS_WITH_PODS | KINDS_POD_SET | KINDS_PROFILE_WEBHOOK, err))
        return false;
    object = find_typed(call, values_text(&call->values, "object"), KINDS_WITH_PODS, err);
    if (!object ||
        !(doc = doc_copy(call->arena, source_whole(call->source, call->arena, object->id, err))))
        return false;
    doc_set(doc, "metadata.namespace", doc_string(object->id.namespace));
    if (object_is(object, KIND_POD))
        doc_set(doc, "spec.nodeName", NULL);
    candidate->replaces = object;
    job = candidate_add_job(call->arena, call->cluster, candidate, doc);
    if (note_gap(call, call->cluster, doc, candidate) && !job)
        return fail(err, ERROR_INVALID, "%s", candidate->unread.items[0]);
    return job ||
           fail(err, ERROR_INVALID, "%s has no pod template", target_text(call->arena, object->id));
}

/* Fails, with the file and line, for pods that an API server would refuse. */
static bool add_manifest(const struct call *call, const struct cluster *cluster,
                         const struct manifest *manifest, struct candidate *candidate,
                         struct error *err)
{
    const struct candidate_job *job =
        candidate_add_job(call->arena, cluster, candidate, manifest->doc);

    if (note_gap(call, cluster, manifest->doc, candidate) && !job)
        return true;
    if (!job)
        return fail(err, ERROR_INVALID, "%s: this %s has no pod template",
                    manifest_place(call->arena, manifest, ""), manifest->kind->name);
    vec_each(set, &job->sets) {
        struct problems problems = { .arena = call->arena };
        const char *field;

        pod_check(set->pod, &problems);
        if (problems.list.count == 0)
            continue;
        field = arena_printf(call->arena, "%s%s", set->path,
                             problems.list.items->path + strlen("spec"));
        return fail_field(err, field, "%s: %s: %s", manifest_place(call->arena, manifest, field),
                          field, problems.list.items->message);
    }
    return true;
}

static void pass_over(const struct call *call, const struct cluster *cluster,
                      const struct manifest *manifest, struct candidate *candidate)
{
    const char *kind = doc_text(manifest->doc, "kind");

    if (!note_gap(call, cluster, manifest->doc, candidate) && !manifest->kind &&
        kind_may_own_pods(doc_text(manifest->doc, "apiVersion"), kind))
        strings_add_once(call->arena, &candidate->not_modelled,
                         arena_printf(call->arena, "the kind %s, taken as making no pods", kind));
}

#define KINDS_COMPANION (KIND_BIT(KIND_RESOURCE_CLAIM) | KINDS_DEVICE_REQUEST)

static bool add_companion(const struct call *call, const struct manifest *manifest,
                          struct candidate *candidate, struct error *err)
{
    struct problems problems = { .arena = call->arena };

    device_object_check(manifest->doc, &problems);
    vec_each(problem, &problems.list)
        return fail_field(err, problem->path, "%s: %s: %s",
                          manifest_place(call->arena, manifest, problem->path), problem->path,
                          problem->message);
    vec_push(call->arena, &candidate->companions, manifest->doc);
    return true;
}

static bool read_files(const struct call *call, struct candidate *candidate, struct error *err)
{
    manifest_list manifests = { 0 };
    struct cluster *cluster;

    if (!call_manifests(call, &manifests, err))
        return false;
    vec_each(manifest, &manifests)
        if (kind_among(manifest->kind, KINDS_PROFILE_USER | KIND_BIT(KIND_TRAIN_JOB) |
                                           KIND_BIT(KIND_APP_WRAPPER)) &&
            !call_load(call, KINDS_POD_SET | KINDS_PROFILE_WEBHOOK, err))
            return false;
    cluster = cluster_fork(call->arena, call->cluster);
    vec_each(manifest, &manifests) {
        /* A job's queue may still tell its namespace. */
        bool has_queue = *job_queue(manifest->doc) && !call->namespace;

        if (kind_among(manifest->kind, KINDS_COMPANION)) {
            if (!add_companion(call, manifest, candidate, err))
                return false;
            continue;
        }
        if (!*doc_text(manifest->doc, "metadata.namespace") && !has_queue &&
            !call_given(call, "queue"))
            doc_set(manifest->doc, "metadata.namespace",
                    doc_string(text_or(call->namespace, "default")));
        if (kind_among(manifest->kind, KINDS_POD_SET | KIND_BIT(KIND_HARDWARE_PROFILE)))
            cluster_put(cluster, object_new(manifest->kind, manifest->doc, true));
    }
    vec_each(manifest, &manifests) {
        if (!kind_among(manifest->kind, KINDS_WITH_PODS))
            pass_over(call, cluster, manifest, candidate);
        else if (!add_manifest(call, cluster, manifest, candidate, err))
            return false;
    }
    vec_each(manifest, &manifests)
        if (manifest->kind == kind_get(KIND_VOLUME_CLAIM) &&
            !cluster_get(cluster, target_of_doc(manifest->doc)))
            candidate_add_claim(call->arena, candidate, doc_text(manifest->doc, "metadata.name"));
    if (candidate->jobs.count == 0 && candidate->unread.count > 0)
        return fail(err, ERROR_INVALID, "%s", candidate->unread.items[0]);
    if (candidate->jobs.count == 0) {
        string_list kinds = kind_words(call->arena, KINDS_WITH_PODS);

        return fail(err, ERROR_INVALID, "%s holds no Pod or other workload; the kinds are %s",
                    call_manifest_path(call), strings_join(call->arena, &kinds, ", "));
    }
    return true;
}

static bool read_workload(const struct call *call, struct candidate *candidate, struct error *err)
{
    static const char *const profile_only[] = { "count", "size", "cpu", "memory" };
    bool profile = call_given(call, "profile"), object = call_given(call, "object");

    if (profile + object + (call_manifest_path(call) != NULL) != 1)
        return fail(err, ERROR_USAGE,
                    "name the workload with one of --profile, KIND/NAME and -f or -k");
    if (profile)
        return read_profile(call, candidate, err);
    for (size_t i = 0; i < COUNT_OF(profile_only); i++)
        if (call_given(call, profile_only[i]))
            return fail(err, ERROR_USAGE, "--%s goes with --profile; a workload states its own",
                        profile_only[i]);
    return object ? read_object(call, candidate, err) : read_files(call, candidate, err);
}

static bool add_tolerations(const struct call *call, struct candidate *candidate, struct error *err)
{
    string_list texts = values_all(call->arena, &call->values, "toleration");
    json_t *added = arena_json(call->arena, json_pack("{s[]}", "tolerations"));
    struct problems problems = { .arena = call->arena };

    vec_each(text, &texts)
        if (json_array_append(doc_at(added, "tolerations"),
                              toleration_parse(call->arena, *text, err)) != 0)
            return fail_at(err, "--toleration: ");
    tolerations_check(&problems, added, "tolerations");
    if (problems.list.count > 0)
        return fail_field(err, "--toleration", "%s", problems.list.items->message);
    candidate_tolerate(candidate, doc_at(added, "tolerations"));
    return true;
}

bool read_candidate(const struct call *call, enum queueing queueing, struct candidate *candidate,
                    struct error *err)
{
    const char *queue = values_text(&call->values, "queue");

    *candidate = (struct candidate){ 0 };
    if (!read_workload(call, candidate, err) || !add_tolerations(call, candidate, err))
        return false;
    candidate->replicas = values_number(&call->values, "replicas", 0);
    if (queue || queueing == QUEUEING_ALWAYS)
        candidate->queueing = QUEUEING_ALWAYS;
    if (call_given(call, "priority")) {
        int64_t *priority = arena_new(call->arena, int64_t);

        *priority = values_number(&call->values, "priority", 0);
        candidate->priority = priority;
    }
    if (!candidate_address(call->arena, call->cluster, candidate, queue, call->namespace, err)) {
        if (candidate->queueing == QUEUEING_ALWAYS)
            return false;
        candidate->queueing = QUEUEING_UNKNOWN;
    }
    if (candidate_is_queued(call->cluster, candidate) && !call_load(call, KINDS_KUEUE, err))
        return false;
    if (project_requires_queue(call->cluster, candidate->target.namespace) &&
        !call_load(call, KINDS_DASHBOARD_SETTINGS, err))
        return false;
    return candidate->queueing != QUEUEING_ALWAYS ||
           cluster_require(call->cluster, KINDS_QUOTA, err);
}

static bool dry_run(const void *context, json_t *pod, struct error *why)
{
    const struct call *call = context;

    if (probe_pod(call->source, call->arena, pod, why))
        return true;
    if (why->code) {
        probe_device_admission_in(call->source, doc_text(pod, "metadata.namespace"));
        call_probe_admission(call);
    }
    return false;
}

struct simulation *simulation_with_dry_runs(const struct call *call,
                                            const struct candidate *candidate)
{
    struct simulation *simulation = simulation_for(call->arena, call->cluster, candidate);

    simulation->hook = (struct admission_hook){ dry_run, call };
    return simulation;
}
