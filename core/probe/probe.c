#include "core/probe/probe.h"

#include "core/encoding/yaml_read.h"
#include "core/model/dashboard/profile.h"
#include "core/model/gpu/vendor.h"
#include "core/sim/admission/scc.h"
#include "core/source/live/request.h"

json_t *probe_create(struct source *source, struct arena *arena, json_t *doc, struct error *err)
{
    struct write write = {
        .verb = WRITE_CREATE,
        .target = target_of_doc(doc),
        .api_version = doc_text(doc, "apiVersion"),
        .body = doc,
        .uid = "",
        .resource_version = "",
        .dry_run = true,
        .lenient = true,
    };
    size_t warnings = source->warnings.count;
    json_t *stored = source_write(source, arena, &write, err);

    /* They are about our stand-in, which the user never sees. */
    source->warnings.count = warnings;
    return stored;
}

/* Templates may leave out what a Pod must have. */
static void complete_containers(struct arena *arena, json_t *containers)
{
    doc_each(container, containers) {
        if (!*doc_text(container, "name"))
            doc_set(container, "name",
                    json_string(arena_printf(arena, "container-%zu", container_index)));
        if (!*doc_text(container, "image"))
            doc_set(container, "image", json_string(PROBE_NAME));
    }
}

bool probe_pod(struct source *source, struct arena *arena, json_t *pod, struct error *err)
{
    json_t *body = manifest_clean(arena, pod), *stored;

    err->code = ERROR_NONE;
    if (source->type != SOURCE_LIVE)
        return false;
    doc_set(body, "metadata.name", json_string(PROBE_NAME));
    doc_set(body, "metadata.ownerReferences", NULL);
    doc_set(body, "spec.ephemeralContainers", NULL);
    complete_containers(arena, doc_at(body, "spec.containers"));
    stored = probe_create(source, arena, body, err);
    if (!json_is_object(doc_at(stored, "spec")))
        return false;
    doc_set(pod, "spec", json_deep_copy(doc_at(stored, "spec")));
    doc_set(pod, SCC_NAME, json_deep_copy(doc_at(stored, SCC_NAME)));
    doc_set(pod, SCC_SUBJECT, json_deep_copy(doc_at(stored, SCC_SUBJECT)));
    return true;
}

void probe_device_admission_in(struct source *source, const char *namespace)
{
    /* A count of 0 draws the toleration too, and passes any quota. */
    static const char text[] =
        "{apiVersion: v1, kind: Pod, spec: {containers: [{"
        "resources: {limits: {nvidia.com/gpu: '0'}},"
        "securityContext: {allowPrivilegeEscalation: false, runAsNonRoot: true,"
        " capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}}]}}";
    struct arena scratch = { 0 };
    struct error err;
    json_t *pod;

    if (source->cluster.device_admission != DEVICES_UNPROBED ||
        source->freshness == FRESHNESS_STALE)
        return;
    source->cluster.device_admission = DEVICES_PLAIN;
    pod = yaml_read_one(&scratch, text, &(size_t){ 0 }, &err);
    doc_set(pod, "metadata.namespace", doc_string(text_or(namespace, "default")));
    if (probe_pod(source, &scratch, pod, &err) &&
        doc_find(doc_at(pod, "spec.tolerations"), "key", "nvidia.com/gpu"))
        source->cluster.device_admission = DEVICES_TOLERATED;
    arena_release(&scratch);
}

static bool hangs_on_admission(const struct cluster *cluster, const struct profile *profile)
{
    cluster_each(object, cluster, KIND_NODE)
        vec_each(taint, &as_node(object)->taints)
            if (taint->effect == EFFECT_NO_SCHEDULE &&
                strings_contain(&profile->accelerators, taint->key) &&
                !tolerations_find(&profile->tolerations, taint))
                return true;
    return false;
}

void probe_device_admission(struct source *source, const struct cluster *cluster)
{
    struct arena scratch = { 0 };
    profile_list profiles = { 0 };

    if (source->type == SOURCE_LIVE && source->cluster.device_admission == DEVICES_UNPROBED)
        profiles = cluster_profiles(&scratch, cluster);
    vec_each(profile, &profiles)
        if (hangs_on_admission(cluster, profile))
            probe_device_admission_in(source, profile->object->id.namespace);
    arena_release(&scratch);
}
