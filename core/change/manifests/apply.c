#include "core/change/manifests/apply.h"

#include "core/base/map.h"
#include "core/change/manifests/defaults.h"
#include "core/encoding/patch.h"
#include "core/model/kueue/queue.h"
#include "core/source/files/snapshot.h"

static void drop_nulls(struct arena *arena, json_t *value)
{
    string_list keys = doc_keys(arena, value);

    doc_each(item, value)
        drop_nulls(arena, item);
    vec_each(key, &keys) {
        if (json_is_null(json_object_get(value, *key)))
            json_object_del(value, *key);
        else
            drop_nulls(arena, json_object_get(value, *key));
    }
}

static json_t *content_of(struct arena *arena, const json_t *manifest)
{
    json_t *wanted = manifest_clean(arena, manifest);

    drop_nulls(arena, wanted);
    return wanted;
}

/* Kueue's two versions have different names for a queue's cohort. */
static void adopt_version(json_t *wanted, const json_t *stored)
{
    const char *from = queue_cohort_path(wanted), *to = queue_cohort_path(stored);

    if (kind_of_doc(stored) == kind_get(KIND_CLUSTER_QUEUE) && doc_at(wanted, from) &&
        !streq(from, to)) {
        doc_set(wanted, to, json_incref(doc_at(wanted, from)));
        doc_set(wanted, from, NULL);
    }
    doc_set(wanted, "apiVersion", json_deep_copy(doc_at(stored, "apiVersion")));
}

static bool server_would_keep(struct arena *arena, struct source *source, const json_t *stored,
                              const json_t *wanted)
{
    struct write write = {
        .verb = WRITE_PATCH,
        .target = target_of_doc(stored),
        .api_version = doc_text(stored, "apiVersion"),
        .body = patch_between(arena, stored, wanted),
        .uid = doc_text(stored, "metadata.uid"),
        .resource_version = doc_text(stored, "metadata.resourceVersion"),
        .dry_run = true,
    };
    size_t warnings = source->warnings.count;
    const json_t *reply;

    if (source->type != SOURCE_LIVE || doc_is_empty(write.body))
        return false;
    /* A refusal or a warning comes again in the plan's own dry run. */
    reply = source_write(source, arena, &write, &(struct error){ 0 });
    source->warnings.count = warnings;
    return reply && changed_fields(arena, stored, reply).count == 0;
}

static bool snapshot_cannot_tell(struct arena *arena, struct source *source, const json_t *stored,
                                 const json_t *wanted)
{
    json_t *scrubbed;

    if (!source->has_snapshot || json_equal(stored, wanted))
        return false;
    snapshot_scrub(scrubbed = doc_copy(arena, wanted));
    if (!json_equal(stored, scrubbed))
        return false;
    strings_add_once(
        &source->arena, &source->warnings,
        arena_printf(&source->arena,
                     "a snapshot holds no env values, so those of %s were not compared",
                     target_text(arena, target_of_doc(stored))));
    return true;
}

json_t *manifest_applied(struct arena *arena, struct source *source, const json_t *manifest,
                         const json_t *stored)
{
    json_t *wanted = content_of(arena, manifest),
           *metadata = json_deep_copy(doc_at(stored, "metadata"));

    patch_apply(metadata, doc_at(wanted, "metadata"));
    doc_set(wanted, "metadata", metadata);
    doc_set(wanted, MODIFIED_DATE, json_deep_copy(doc_at(stored, MODIFIED_DATE)));
    adopt_version(wanted, stored);
    keep_defaults(arena, wanted, stored);
    doc_set(wanted, "status", json_deep_copy(doc_at(stored, "status")));
    /* A namespace's spec holds only the server's finalizers. */
    if (kind_of_doc(stored) == kind_get(KIND_NAMESPACE))
        doc_set(wanted, "spec", json_deep_copy(doc_at(stored, "spec")));
    if (server_would_keep(arena, source, stored, wanted) ||
        snapshot_cannot_tell(arena, source, stored, wanted))
        return doc_copy(arena, stored);
    return wanted;
}

/* The file is what `kubectl get` printed, and the object has been written since. */
static void warn_if_stale(struct plan *plan, const json_t *manifest, struct target target)
{
    const struct step *step = plan_step(plan, target);
    const char *version = doc_text(manifest, "metadata.resourceVersion");
    string_list fields, unwanted = strings_of(plan->arena, (const char *[]){ MODIFIED_DATE, NULL });

    if (!step || !*version || !same_object(manifest, step->before) ||
        streq(version, doc_text(step->before, "metadata.resourceVersion")))
        return;
    fields = changed_fields(plan->arena, step->before, step->after);
    fields = strings_without(plan->arena, &fields, &unwanted);
    finding_add(
        &plan->findings, SEVERITY_WARNING, CAUSE_STALE_MANIFEST, target,
        "%s has changed since the file was saved, so applying it may revert other people's changes",
        target_text(plan->arena, target));
    finding_evidence(&plan->findings, "The file sets %s", strings_phrase(plan->arena, &fields, 6));
    finding_remedy(&plan->findings,
                   "Check the diff, or save the object again and repeat your edit");
}

bool manifest_address(json_t *manifest, const struct cluster *cluster, const char *namespace,
                      struct error *err)
{
    struct target target = target_of_doc(manifest);

    /* Servers ignore one that kustomize or a person has put there. */
    if (target.kind->cluster_wide)
        doc_set(manifest, "metadata.namespace", NULL);
    if (target.kind->cluster_wide || *target.namespace || cluster_get(cluster, target))
        return true;
    if (!namespace)
        return fail(
            err, ERROR_USAGE,
            "%s names no project, and the dashboard's project is not known; pass -n PROJECT",
            target.name);
    doc_set(manifest, "metadata.namespace", doc_string(namespace));
    return true;
}

bool plan_apply(struct plan *plan, const json_t *manifest, struct error *err)
{
    json_t *wanted = content_of(plan->arena, manifest), *stored;
    struct target target = target_of_doc(wanted);

    if (!cluster_get(plan->after, target)) {
        /* The versions of the dashboard's kinds share a schema, and it writes the newest. */
        if (target.kind->dated)
            doc_set(wanted, "apiVersion",
                    json_string(
                        cluster_api_version(plan->arena, plan->after, kind_id_of(target.kind))));
        return plan_create(plan, wanted, err);
    }
    if (!(stored = plan_edit(plan, target, err)) ||
        !plan_put(plan, manifest_applied(plan->arena, plan->source, manifest, stored), err))
        return false;
    warn_if_stale(plan, manifest, target_of_doc(stored));
    return true;
}
