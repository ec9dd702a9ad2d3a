/* The rules of Kueue's kinds. */
#include "core/model/kueue/queue.h"

#include "core/base/quantity.h"
#include "core/model/kubernetes/toleration.h"
#include "core/model/resources.h"

static void check_quota(struct problems *problems, const json_t *doc, const char *path)
{
    enum { NOMINAL, BORROWING, LENDING };
    static const char *const keys[] = { "nominalQuota", "borrowingLimit", "lendingLimit" };
    const json_t *quota = doc_at(doc, path);
    const char *resource = doc_text(quota, "name");
    int64_t amounts[COUNT_OF(keys)] = { 0 };

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *field = problem_path(problems, path, keys[i]);

        if (i != NOMINAL && !doc_at(quota, keys[i]))
            continue;
        if (!amount_from_json(resource, doc_at(quota, keys[i]), &amounts[i]) || amounts[i] < 0)
            problem_add(problems, field,
                        "the %s of %s must be a quantity that is not negative, such as 8 or 64Gi",
                        keys[i], resource);
        else if (i != NOMINAL && !*queue_parent(doc))
            problem_add(problems, field, "the %s of %s needs the queue to be in a cohort", keys[i],
                        resource);
    }
    if (amounts[LENDING] > amounts[NOMINAL])
        problem_add(problems, problem_path(problems, path, keys[LENDING]),
                    "the lendingLimit of %s is above its nominalQuota", resource);
}

static void check_flavor_quotas(struct problems *problems, const json_t *doc, const char *path,
                                const string_list *covered)
{
    string_list listed = { 0 };

    check_name(problems, doc, problem_path(problems, path, "name"), NAME_SUBDOMAIN);
    doc_each(quota, doc_at(doc_at(doc, path), "resources")) {
        vec_push(problems->arena, &listed, doc_text(quota, "name"));
        check_quota(problems, doc,
                    arena_printf(problems->arena, "%s.resources[%zu]", path, quota_index));
    }
    if (!streq(strings_join(problems->arena, &listed, ","),
               strings_join(problems->arena, covered, ",")))
        problem_add(problems, problem_path(problems, path, "resources"),
                    "must list the group's coveredResources, in their order");
}

void cluster_queue_check(const json_t *doc, struct problems *problems)
{
    struct arena *arena = problems->arena;
    string_list flavors = { 0 };
    const json_t *weight = doc_at(doc, "spec.fairSharing.weight");
    int64_t billionths;

    check_metadata(problems, doc);
    if (*queue_parent(doc))
        check_name(problems, doc, queue_cohort_path(doc), NAME_SUBDOMAIN);
    if (weight && (!quantity_from_json(weight, QUANTITY_NANO, &billionths) || billionths < 0))
        problem_add(problems, "spec.fairSharing.weight",
                    "must be a number that is not negative, such as 2 or 0.5");
    check_optional(problems, doc, "spec.resourceGroups", JSON_ARRAY);
    doc_each(group, doc_at(doc, "spec.resourceGroups")) {
        const char *path = arena_printf(arena, "spec.resourceGroups[%zu]", group_index);
        string_list covered = doc_strings(arena, group, "coveredResources");

        vec_each(resource, &covered) {
            if (name_complaint(arena, NAME_LABEL_KEY, *resource))
                problem_add(problems, path, "\"%s\" is not the name of a resource", *resource);
            else if (queue_group_for(doc, *resource) != group)
                problem_add(problems, path, "%s is covered by two resource groups", *resource);
        }
        doc_each(flavor, doc_at(group, "flavors")) {
            if (strings_contain(&flavors, doc_text(flavor, "name")))
                problem_add(problems, path,
                            "the flavor %s is listed twice; it can serve only one resource group",
                            doc_text(flavor, "name"));
            vec_push(arena, &flavors, doc_text(flavor, "name"));
            check_flavor_quotas(problems, doc,
                                arena_printf(arena, "%s.flavors[%zu]", path, flavor_index),
                                &covered);
        }
    }
}

void local_queue_check(const json_t *doc, struct problems *problems)
{
    check_metadata(problems, doc);
    check_name(problems, doc, "spec.clusterQueue", NAME_SUBDOMAIN);
}

void flavor_check(const json_t *doc, struct problems *problems)
{
    check_metadata(problems, doc);
    check_selector(problems, doc, "spec.nodeLabels");
    tolerations_check(problems, doc, "spec.tolerations");
}

void admission_check_check(const json_t *doc, struct problems *problems)
{
    check_metadata(problems, doc);
    check_required(problems, doc, "spec.controllerName", JSON_STRING);
}

void workload_priority_check(const json_t *doc, struct problems *problems)
{
    check_metadata(problems, doc);
    check_required(problems, doc, "value", JSON_INTEGER);
}
