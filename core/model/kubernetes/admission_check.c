#include "core/model/kubernetes/admission_check.h"

#include "core/model/resources.h"

static void check_amounts(struct problems *problems, const json_t *doc, const char *path)
{
    string_list keys = doc_keys(problems->arena, doc_at(doc, path));
    int64_t amount;

    check_optional(problems, doc, path, JSON_OBJECT);
    vec_each(key, &keys)
        if (!amount_from_json(*key, json_object_get(doc_at(doc, path), *key), &amount) ||
            amount < 0)
            problem_add(problems, doc_path_join(problems->arena, path, *key),
                        "must be an amount such as 4, 500m or 16Gi");
}

void namespace_check(const json_t *doc, struct problems *problems)
{
    check_top_level(problems, doc);
    check_metadata(problems, doc);
    if (problems->list.count == 0)
        check_name(problems, doc, "metadata.name", NAME_DNS_LABEL);
}

static void check_quota(const json_t *doc, const char *spec, struct problems *problems)
{
    check_top_level(problems, doc);
    check_metadata(problems, doc);
    check_keys(problems, doc, spec,
               (const char *const[]){ "hard", "scopes", "scopeSelector", NULL });
    check_amounts(problems, doc, problem_path(problems, spec, "hard"));
}

void resource_quota_check(const json_t *doc, struct problems *problems)
{
    check_quota(doc, "spec", problems);
}

void cluster_quota_check(const json_t *doc, struct problems *problems)
{
    check_quota(doc, "spec.quota", problems);
    check_keys(problems, doc, "spec", (const char *const[]){ "quota", "selector", NULL });
    check_keys(problems, doc, "spec.selector",
               (const char *const[]){ "labels", "annotations", NULL });
    if (!json_is_object(doc_at(doc, "spec.selector.labels")) &&
        doc_is_empty(doc_at(doc, "spec.selector.annotations")))
        problem_add(problems, "spec.selector", "must select projects by labels or annotations");
}

void limit_range_check(const json_t *doc, struct problems *problems)
{
    static const char *const keys[] = {
        "type", "min", "max", "default", "defaultRequest", "maxLimitRequestRatio", NULL
    };

    check_top_level(problems, doc);
    check_metadata(problems, doc);
    check_required(problems, doc, "spec.limits", JSON_ARRAY);
    doc_each(item, doc_at(doc, "spec.limits")) {
        const char *path = arena_printf(problems->arena, "spec.limits[%zu]", item_index);

        check_keys(problems, doc, path, keys);
        check_required(problems, doc, problem_path(problems, path, keys[0]), JSON_STRING);
        for (const char *const *key = keys + 1; *key; key++)
            check_amounts(problems, doc, problem_path(problems, path, *key));
    }
}
