#include "core/change/manifests/manifests.h"

#include "core/base/file.h"
#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/runtime.h"

static const char *editable_kinds(struct arena *arena)
{
    string_list names = { 0 };

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (kind_get(id)->check)
            strings_add_once(arena, &names, kind_get(id)->name);
    return strings_phrase(arena, &names, KIND_COUNT);
}

/* Most Templates are for `oc process`, and no business of the dashboard's. */
static bool is_runtime_template(const json_t *doc)
{
    return doc_at(doc, RUNTIME_PLATFORMS) || doc_at(doc, RUNTIME_PROTOCOL) ||
           (doc_find(doc_at(doc, "objects"), "kind", "ServingRuntime") &&
            (doc_at(doc, DASHBOARD_LABEL) || json_array_size(doc_at(doc, "objects")) == 1));
}

/* The editable kind that a manifest has, or has but for a typo; NULL if it is someone else's. */
static const struct kind *kind_meant(struct arena *arena, const json_t *doc)
{
    const struct kind *kind = kind_of_doc(doc), *namesake = NULL;
    const char *name = doc_text(doc, "kind"), *version = doc_text(doc, "apiVersion");
    const char *group =
        arena_strndup(arena, version, strchr(version, '/') ? strcspn(version, "/") : 0);

    if (kind)
        return kind->check && (!runtime_is_template(doc) || is_runtime_template(doc)) ? kind : NULL;
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        kind = kind_get(id);
        if (!kind->check)
            continue;
        if (streq(group, kind->group) && is_near_miss(name, kind->name))
            return kind;
        /* Many projects have a kind with one of these two names. */
        if (!namesake && streq(name, kind->name) && id != KIND_NAMESPACE &&
            (id != KIND_TEMPLATE || is_runtime_template(doc)))
            namesake = kind;
    }
    /* oc still takes OpenShift's kinds without their group. */
    return streq(version, "v1") && streq(name, "ImageStream") ? NULL : namesake;
}

static void check(const json_t *doc, const struct kind *meant, struct problems *problems)
{
    struct arena *arena = problems->arena;
    const char *name = doc_text(doc, "kind"), *given = doc_text(doc, "apiVersion");
    string_list versions = { 0 };

    if (!meant && kind_of_doc(doc) == kind_get(KIND_TEMPLATE)) {
        runtime_check(doc, problems);
        return;
    }
    if (!meant) {
        problem_add(problems, "kind", "gpuadm does not edit the kind %s, only %s", name,
                    editable_kinds(arena));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(meant->versions) && meant->versions[i]; i++)
        vec_push(arena, &versions, kind_api_version(arena, meant, meant->versions[i]));
    if (!streq(name, meant->name))
        problem_add(problems, "kind", "there is no kind %s; did you mean \"%s\"?", name,
                    meant->name);
    else if (!strings_contain(&versions, given))
        problem_add(problems, "apiVersion", "%s has no version %s; use %s", name, given,
                    kind_api_version(arena, meant, meant->versions[0]));
    else
        meant->check(doc, problems);
}

static bool holds_placeholder(struct arena *arena, const struct manifest *manifest,
                              const struct problem *problem)
{
    const json_t *value = doc_at(manifest->doc, problem->path);

    return manifest->in_tree && value && is_placeholder(doc_dump(arena, value)) &&
           (json_is_string(value) || is_placeholder(problem->message));
}

static void check_one(struct reading *reading, const struct manifest *manifest,
                      const struct kind *meant, struct checked_manifests *checked)
{
    struct arena *arena = reading->arena;
    struct problems problems = { .arena = arena };
    const char *placeholder = NULL;
    size_t errors = checked->errors.count;

    check(manifest->doc, meant, &problems);
    vec_each(problem, &problems.list) {
        const char *place = manifest_place(arena, manifest, problem->path);

        if (patched_field_at(&manifest->patched, problem->path))
            continue;
        if (holds_placeholder(arena, manifest, problem)) {
            placeholder = place;
            continue;
        }
        checked->first_field = text_or(checked->first_field, problem->path);
        /* Nobody has the rendered text, so its lines are of little use. */
        vec_push(
            arena, &checked->errors,
            arena_printf(arena, "%s: %s: %s%s", place, problem->path, problem->message,
                         manifest->rendered || streq(manifest->label, file_label("-"))
                             ? arena_printf(arena, " (in %s %s)", doc_text(manifest->doc, "kind"),
                                            doc_text(manifest->doc, "metadata.name"))
                             : ""));
    }
    if (problems.list.count == 0)
        vec_push(arena, &checked->valid, *manifest);
    else if (checked->errors.count == errors && placeholder)
        reading_pass_over(reading, PASSED_PLACEHOLDER, placeholder);
    else if (checked->errors.count == errors)
        vec_push(arena, &checked->patched, *manifest);
}

struct checked_manifests manifests_check(struct reading *reading, const manifest_list *manifests,
                                         bool strict)
{
    struct arena *arena = reading->arena;
    struct checked_manifests checked = { .errors = strings_copy(arena, &reading->broken),
                                         .first_field = "" };

    vec_each(manifest, manifests) {
        const struct kind *meant = kind_meant(arena, manifest->doc);
        bool piped = streq(manifest->label, file_label("-"));
        bool refused = !manifest->in_tree && !manifest->rendered &&
                       (manifests->count == 1 || (strict && !piped));

        if (meant || refused)
            check_one(reading, manifest, meant, &checked);
        else
            reading_pass_over(reading, PASSED_OTHER_KIND, doc_text(manifest->doc, "kind"));
    }
    /* Overlays may give one manifest several namespaces. */
    checked.errors = strings_distinct(arena, &checked.errors);
    return checked;
}
