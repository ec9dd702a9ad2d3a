/* What `simulate fit` places: a profile, an object of the cluster, or the workloads in files. */
#include "tui/commands/simulate.h"

#include "core/model/owners.h"
#include "core/model/queue.h"
#include "core/model/size.h"
#include "core/probe/probe.h"
#include "core/sim/admission.h"
#include "core/sim/reach.h"
#include "core/source/manifest.h"
#include "tui/commands/operand.h"
#include "tui/commands/profile.h"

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
    const char *name = values_text(&call->values, "profile");
    struct problems problems = { .arena = call->arena };
    json_t *pod;

    if (!find_profile_for_project(call, name, profile, err))
        return false;
    pod = profile_pod(call->arena, profile, values_number(&call->values, "count", 0));
    if (call->namespace)
        doc_set(pod, "metadata.namespace", doc_string(call->namespace));
    call_probe_admission(call);
    tolerations_check(&problems, pod, "spec.tolerations");
    vec_each(problem, &problems.list)
        candidate->refusal = arena_printf(call->arena, "%s: %s", problem->path, problem->message);
    candidate->profile = profile;
    candidate->target = profile->object->id;
    candidate->title =
        arena_printf(call->arena, "A workload of profile \"%s\"", profile->display_name);
    vec_push(call->arena, &candidate->sets, ((struct pod_set){ "main", 1, "spec", pod }));
    return apply_size(call, doc_at(pod, "spec.containers[0].resources"), err) &&
           (!*profile->queue || pass_through_queue(call, candidate, err));
}

/* What bears on a workload, and cannot be told from its pods. */
static void note_beyond_pods(const struct call *call, const json_t *doc,
                             struct candidate *candidate)
{
    if (*doc_text(doc, QUEUE_LABEL))
        strings_add_once(call->arena, &candidate->not_modelled, NOT_MODELLED_QUEUE);
    doc_each(claim, doc_at(doc, "spec.volumeClaimTemplates"))
        strings_add_once(
            call->arena, &candidate->not_modelled,
            arena_printf(call->arena,
                         "the claims from the template %s, taken as bindable on any node",
                         doc_text(claim, "metadata.name")));
}

static bool read_object(const struct call *call, struct candidate *candidate, struct error *err)
{
    const struct object *object =
        call_load(call, KINDS_WITH_PODS | KINDS_POD_SET, err)
            ? find_typed(call, values_text(&call->values, "object"), KINDS_WITH_PODS, err)
            : NULL;
    json_t *doc = object ? source_whole(call->source, call->arena, object->id, err) : NULL;

    if (!doc)
        return false;
    doc = doc_copy(call->arena, doc);
    doc_set(doc, "metadata.namespace", doc_string(object->id.namespace));
    if (object->id.kind == kind_get(KIND_POD))
        doc_set(doc, "spec.nodeName", NULL);
    candidate->target = object->id;
    candidate->title = target_text(call->arena, object->id);
    candidate->sets = pod_sets_of(call->arena, call->cluster, doc);
    candidate->replaced =
        owned_pods(call->arena, owner_index_new(call->arena, call->cluster), object);
    note_beyond_pods(call, doc, candidate);
    return candidate->sets.count > 0 ||
           fail(err, ERROR_INVALID, "%s has no pod template", candidate->title);
}

bool check_pod_set(const struct call *call, const struct manifest *manifest,
                   const struct pod_set *set, struct error *err)
{
    struct problems problems = { .arena = call->arena };
    const char *field;

    pod_check(set->pod, &problems);
    if (problems.list.count == 0)
        return true;
    field =
        arena_printf(call->arena, "%s%s", set->path, problems.list.items->path + strlen("spec"));
    return fail_field(err, field, "%s: %s: %s", manifest_place(call->arena, manifest, field), field,
                      problems.list.items->message);
}

/* A claim that comes with the workload has no volume yet, and so no place. */
static void drop_new_claims(const struct call *call, struct candidate *candidate, const char *claim)
{
    vec_each(set, &candidate->sets)
        doc_each(volume, doc_at(set->pod, "spec.volumes"))
            if (streq(doc_text(volume, "persistentVolumeClaim.claimName"), claim))
                doc_set(volume, "persistentVolumeClaim", NULL);
    vec_push(call->arena, &candidate->not_modelled,
             arena_printf(call->arena, "the new claim %s, taken as bindable on any node", claim));
}

static bool add_manifest(const struct call *call, const struct cluster *cluster,
                         const struct manifest *manifest, struct candidate *candidate,
                         struct error *err)
{
    pod_set_list sets = pod_sets_of(call->arena, cluster, manifest->doc);

    if (sets.count == 0)
        return fail(err, ERROR_INVALID, "%s: this %s has no pod template",
                    manifest_place(call->arena, manifest, ""), manifest->kind->name);
    candidate->title = candidate->title ? "The set of workloads"
                                        : target_text(call->arena, target_of_doc(manifest->doc));
    candidate->target = target_of_doc(manifest->doc);
    note_beyond_pods(call, manifest->doc, candidate);
    vec_each(set, &sets) {
        if (!check_pod_set(call, manifest, set, err))
            return false;
        vec_push(call->arena, &candidate->sets, *set);
    }
    return true;
}

static bool read_files(const struct call *call, struct candidate *candidate, struct error *err)
{
    string_list paths = values_all(call->arena, &call->values, "filename");
    manifest_list manifests = { 0 };
    struct cluster *cluster;

    vec_each(path, &paths)
        if (!manifests_load(call->arena, *path, &manifests, err))
            return false;
    vec_each(manifest, &manifests)
        if (manifest->kind == kind_get(KIND_INFERENCE_SERVICE) &&
            !call_load(call, KINDS_POD_SET, err))
            return false;
    cluster = cluster_fork(call->arena, call->cluster);
    vec_each(manifest, &manifests) {
        if (!*doc_text(manifest->doc, "metadata.namespace"))
            doc_set(manifest->doc, "metadata.namespace",
                    doc_string(text_or(call->namespace, "default")));
        if (manifest->kind && (KINDS_POD_SET & KIND_BIT(kind_id_of(manifest->kind))))
            cluster_put(cluster, object_new(manifest->kind, manifest->doc, true));
    }
    vec_each(manifest, &manifests)
        if (manifest->kind && (KINDS_WITH_PODS & KIND_BIT(kind_id_of(manifest->kind))) &&
            !add_manifest(call, cluster, manifest, candidate, err))
            return false;
    vec_each(manifest, &manifests)
        if (manifest->kind == kind_get(KIND_VOLUME_CLAIM) &&
            !cluster_get(cluster, target_of_doc(manifest->doc)))
            drop_new_claims(call, candidate, doc_text(manifest->doc, "metadata.name"));
    return candidate->sets.count > 0 ||
           fail(err, ERROR_INVALID,
                "%s holds no Pod, Deployment, StatefulSet, Job, Notebook, InferenceService, "
                "RayCluster, RayJob, PyTorchJob or Workload",
                paths.items[0]);
}

static bool add_tolerations(const struct call *call, json_t *pod, struct error *err)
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
    json_array_extend(doc_at(added, "tolerations"), doc_at(pod, "spec.tolerations"));
    doc_set(pod, "spec.tolerations", json_incref(doc_at(added, "tolerations")));
    return true;
}

/* A pod that names its node skips the scheduler, but that node must still have room for it. */
static void pin(json_t *pod)
{
    if (*doc_text(pod, "spec.nodeName"))
        doc_set(pod, "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution",
                json_pack("{s[{s[{ss ss s[o]}]}]}", "nodeSelectorTerms", "matchFields", "key",
                          "metadata.name", "operator", "In", "values",
                          doc_string(doc_text(pod, "spec.nodeName"))));
    doc_set(pod, "spec.nodeName", NULL);
}

/* The server's own word is best. If it will not say, that may be about us, and is no verdict. */
static void admit(const struct call *call, struct candidate *candidate, json_t *pod)
{
    const char *namespace = doc_keep(call->arena, pod, "metadata.namespace");
    struct error why = { 0 };

    if (*namespace && probe_pod(call->source, call->arena, pod, &why))
        return;
    if (why.code) {
        probe_device_admission_in(call->source, namespace);
        call_probe_admission(call);
        strings_add_once(call->arena, &candidate->not_modelled,
                         arena_printf(call->arena,
                                      "this cluster's own admission, which refused a dry run: %s",
                                      why.message));
    }
    candidate->refusal =
        text_or(candidate->refusal, admission_apply(call->arena, call->cluster, pod));
}

bool read_candidate(const struct call *call, struct candidate *candidate, struct error *err)
{
    static const char *const profile_only[] = { "count", "size", "cpu", "memory" };
    bool profile = values_text(&call->values, "profile"),
         object = values_text(&call->values, "object");

    if (profile + object + (values_text(&call->values, "filename") != NULL) != 1)
        return fail(err, ERROR_USAGE, "say what to place: one of --profile, KIND/NAME and -f");
    for (size_t i = 0; !profile && i < COUNT_OF(profile_only); i++)
        if (values_text(&call->values, profile_only[i]))
            return fail(err, ERROR_USAGE, "--%s goes with --profile; a workload states its own",
                        profile_only[i]);
    if (!(profile ? read_profile : object ? read_object : read_files)(call, candidate, err))
        return false;
    vec_each(set, &candidate->sets) {
        if (!add_tolerations(call, set->pod, err))
            return false;
        pin(set->pod);
        admit(call, candidate, set->pod);
    }
    return true;
}
