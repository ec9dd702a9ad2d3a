#include "core/change/apply.h"

#include "core/base/map.h"
#include "core/encoding/patch.h"

static const char *editable_kinds(struct arena *arena)
{
    string_list names = { 0 };

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (kind_get(id)->check)
            strings_add_once(arena, &names, kind_get(id)->name);
    return strings_phrase(arena, &names, KIND_COUNT);
}

void manifest_check(const json_t *doc, struct problems *problems)
{
    struct arena *arena = problems->arena;
    const struct kind *kind = kind_of_doc(doc),
                      *namesake = kind ? kind : kind_by_word(doc_text(doc, "kind"));
    const char *given = doc_text(doc, "apiVersion");
    string_list versions = { 0 };

    if (!namesake || !namesake->check || !streq(namesake->name, doc_text(doc, "kind"))) {
        problem_add(problems, "kind", "gpuadm does not edit the kind %s, only %s",
                    doc_text(doc, "kind"), editable_kinds(arena));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(namesake->versions) && namesake->versions[i]; i++)
        vec_push(arena, &versions, kind_api_version(arena, namesake, namesake->versions[i]));
    if (strings_contain(&versions, given))
        namesake->check(doc, problems);
    else
        problem_add(problems, "apiVersion", "%s has no version %s; use %s", namesake->name, given,
                    kind_api_version(arena, namesake, namesake->versions[0]));
}

/* An empty field that the manifest leaves out is no reason to write. */
static void keep_empty_fields(struct arena *arena, json_t *wanted, const json_t *stored)
{
    string_list keys = doc_keys(arena, stored);

    vec_each(key, &keys) {
        json_t *value = json_object_get(stored, *key);

        if (doc_is_empty(value) && doc_is_empty(json_object_get(wanted, *key)))
            json_object_set(wanted, *key, value);
        else
            keep_empty_fields(arena, json_object_get(wanted, *key), value);
    }
}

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

static json_t *merged(struct arena *arena, json_t *stored, json_t *wanted)
{
    patch_apply(doc_at(stored, "metadata"), doc_at(wanted, "metadata"));
    keep_empty_fields(arena, wanted, stored);
    doc_set(wanted, "metadata", json_incref(doc_at(stored, "metadata")));
    doc_set(wanted, "apiVersion", json_incref(doc_at(stored, "apiVersion")));
    doc_set(wanted, "status", json_incref(doc_at(stored, "status")));
    /* A namespace's spec holds only the server's finalizers. */
    if (kind_of_doc(stored) == kind_get(KIND_NAMESPACE))
        doc_set(wanted, "spec", json_incref(doc_at(stored, "spec")));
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

bool plan_apply(struct plan *plan, const json_t *manifest, const char *namespace, struct error *err)
{
    json_t *wanted = manifest_clean(plan->arena, manifest), *stored;
    struct target target = target_of_doc(wanted);

    drop_nulls(plan->arena, wanted);
    if (!target.kind->cluster_wide && !*target.namespace && !cluster_get(plan->after, target)) {
        if (!namespace)
            return fail(
                err, ERROR_USAGE,
                "%s names no project, and the dashboard's project is not known; pass -n PROJECT",
                target.name);
        doc_set(wanted, "metadata.namespace", doc_string(namespace));
        target = target_of_doc(wanted);
    }
    if (!cluster_get(plan->after, target)) {
        /* The versions of the dashboard's kinds share a schema, and it writes the newest. */
        if (target.kind->dated)
            doc_set(wanted, "apiVersion",
                    json_string(
                        cluster_api_version(plan->arena, plan->after, kind_id_of(target.kind))));
        return plan_create(plan, wanted, err);
    }
    if (!(stored = plan_edit(plan, target, err)) ||
        !plan_put(plan, merged(plan->arena, stored, wanted), err))
        return false;
    warn_if_stale(plan, manifest, target_of_doc(stored));
    return true;
}
