#include "core/change/migrate.h"

#include "core/base/map.h"
#include "core/base/numbers.h"
#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/migration.h"
#include "core/model/dashboard/profile_user.h"
#include "core/model/kueue/queue.h"
#include "core/sim/scheduler/reach.h"

enum { MOST_USERS_SHOWN = 20 };

struct migration {
    struct plan *plan;
    const json_t *config; /* the OdhDashboardConfig, or NULL */
    bool links_notebooks;
    json_t *successors; /* so far, with those that were there already */
};

static void compare_nodes(struct plan *plan, const struct profile *old, struct target target)
{
    struct arena *arena = plan->arena;
    struct profile new = profile_decode(arena, cluster_get(plan->after, target));
    string_list before = profile_reach(arena, plan->after, old).eligible;
    string_list after = profile_reach(arena, plan->after, &new).eligible, lost = { 0 };
    struct string_set kept = { 0 };
    bool same;

    vec_each(node, &after)
        set_add(arena, &kept, *node);
    vec_each(node, &before)
        if (!set_has(&kept, *node))
            vec_push(arena, &lost, *node);
    same = lost.count == 0 && before.count == after.count;
    if (same)
        finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_MIGRATION, target,
                    "%s is eligible for the same %zu node%s as %s", target.name, after.count,
                    plural(after.count), old->object->id.name);
    else
        finding_add(&plan->findings, lost.count ? SEVERITY_WARNING : SEVERITY_NOTE, CAUSE_MIGRATION,
                    target, "%s is eligible for %zu node%s, and %s for %zu", target.name,
                    after.count, plural(after.count), old->object->id.name, before.count);
    if (lost.count > 0)
        finding_evidence(&plan->findings, "Loses %s", strings_phrase(arena, &lost, 8));
}

static bool link_notebook(struct plan *plan, const struct object *notebook, struct target profile,
                          struct error *err)
{
    json_t *doc;

    if (project_requires_queue(plan->after, notebook->id.namespace) &&
        !*doc_text(notebook->doc, QUEUE_LABEL)) {
        finding_add(
            &plan->findings, SEVERITY_WARNING, CAUSE_MIGRATION, notebook->id,
            "%s is left as it is: its project refuses a write to a workload without a queue",
            target_text(plan->arena, notebook->id));
        return true;
    }
    if (!(doc = plan_edit(plan, notebook->id, err)))
        return false;
    doc_set(doc, HARDWARE_LINK, doc_string(profile.name));
    doc_set(doc, HARDWARE_LINK_NAMESPACE, doc_string(profile.namespace));
    return plan_put(plan, doc, err);
}

/* Only to the profiles in `successors`, so that migrating one profile touches only its users. */
static bool link_notebooks(struct plan *plan, json_t *successors, struct error *err)
{
    VEC(struct target) notebooks = { 0 };

    if (!cluster_require(plan->after, KIND_BIT(KIND_NOTEBOOK), err))
        return false;
    cluster_each(notebook, plan->after, KIND_NOTEBOOK)
        vec_push(plan->arena, &notebooks, target_copy(plan->arena, notebook->id));
    vec_each(id, &notebooks) {
        const struct object *notebook = cluster_get(plan->after, *id),
                            *profile = notebook_successor(plan->arena, plan->after, notebook);

        doc_each(doc, successors)
            if (profile && profile == cluster_get(plan->after, target_of_doc(doc)) &&
                !link_notebook(plan, cluster_get(plan->after, *id), profile->id, err))
                return false;
    }
    return true;
}

/* `old` is NULL for a size. */
static bool create_all(struct migration *migration, json_t *successors, const struct profile *old,
                       struct error *err)
{
    struct plan *plan = migration->plan;

    json_array_extend(migration->successors, successors);
    doc_each(doc, successors) {
        struct target target = target_of_doc(doc);

        if (cluster_get(plan->after, target))
            continue;
        doc_set(doc, "apiVersion",
                json_string(cluster_api_version(plan->arena, plan->after, KIND_HARDWARE_PROFILE)));
        if (!plan_create(plan, doc, err))
            return fail_at(err, "cannot make %s: ", target.name);
        if (old && cluster_knows(plan->after, KIND_BIT(KIND_NODE)))
            compare_nodes(plan, old, target);
    }
    return true;
}

static void note_users(struct plan *plan, const struct profile *old, const profile_user_list *users)
{
    if (users->count > 0)
        finding_add(
            &plan->findings, SEVERITY_NOTE, CAUSE_MIGRATION, old->object->id,
            "\"%s\" is kept, and its %zu workload%s will name it until the operator is upgraded",
            old->display_name, users->count, plural(users->count));
    for (size_t i = 0; i < min_size(users->count, MOST_USERS_SHOWN); i++)
        finding_evidence(&plan->findings, "%s", user_text(plan->arena, &users->items[i]));
    if (users->count > MOST_USERS_SHOWN)
        finding_evidence(&plan->findings, "and %zu more, which `profile show` lists",
                         users->count - MOST_USERS_SHOWN);
    if (!cluster_knows(plan->after, KINDS_PROFILE_USER))
        finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_MIGRATION, old->object->id,
                    "Workloads that could not be read may still name \"%s\"", old->display_name);
}

static profile_user_list users_left(const struct migration *migration, const struct profile *old)
{
    struct plan *plan = migration->plan;
    profile_user_list users = profile_users(plan->arena, plan->after, old), left = { 0 };

    vec_each(user, &users)
        if (!migration->links_notebooks || !object_is(user->object, KIND_NOTEBOOK) ||
            !*doc_text(user->object->doc, ACCELERATOR_LINK))
            vec_push(plan->arena, &left, *user);
    return left;
}

static bool migrate(struct migration *migration, const struct profile *old, struct error *err)
{
    struct plan *plan = migration->plan;
    string_list losses = migration_losses(plan->arena, old);
    profile_user_list users = users_left(migration, old);
    size_t steps = plan->steps.count;

    if (old->codec == &hardware_profile_codec)
        return fail(err, ERROR_INVALID, "%s already belongs to the hardware API",
                    old->object->id.name);
    if (!create_all(migration, profile_successors(plan->arena, old, migration->config), old, err))
        return false;
    if (plan->steps.count == steps)
        return true;
    vec_each(loss, &losses)
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_MIGRATION, old->object->id,
                    "Migrating \"%s\" loses %s", old->display_name, *loss);
    /* A hardware profile keeps its name, so its workloads find the new one. */
    if (old->codec == &accelerator_profile_codec)
        note_users(plan, old, &users);
    return true;
}

bool plan_migration(struct plan *plan, const struct migration_request *request, struct error *err)
{
    struct arena *arena = plan->arena;
    const struct object *config = dashboard_config(plan->after);
    struct migration migration = { plan, config ? config->doc : NULL, request->link_notebooks,
                                   arena_json(arena, json_array()) };

    vec_each(profile, &request->profiles)
        if (!migrate(&migration, profile, err))
            return false;
    if (request->sizes &&
        !create_all(&migration, size_successors(arena, migration.config), NULL, err))
        return false;
    if (request->custom_size &&
        !create_all(&migration, custom_size_successors(arena, migration.config), NULL, err))
        return false;
    return !request->link_notebooks || link_notebooks(plan, migration.successors, err);
}
