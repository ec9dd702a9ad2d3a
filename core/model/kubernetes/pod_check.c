/* The simulator passes over what it cannot read, so a pod from a user's file is checked first. */
#include "core/model/kubernetes/pod.h"

static void check_amounts(struct problems *problems, const json_t *doc, const char *path)
{
    string_list names = doc_keys(problems->arena, doc_at(doc, path));

    check_optional(problems, doc, path, JSON_OBJECT);
    vec_each(name, &names) {
        const json_t *value = json_object_get(doc_at(doc, path), *name);
        const char *at = doc_path_join(problems->arena, path, *name);
        int64_t amount, milli;

        if (!amount_from_json(*name, value, &amount) || amount < 0)
            problem_add(problems, at, "%s is not an amount such as 2, 500m or 16Gi",
                        doc_dump(problems->arena, value));
        else if (is_extended(*name) && amount_from_json("cpu", value, &milli) && milli % 1000 &&
                 milli < INT64_MAX)
            problem_add(problems, at, "must be a whole number: a device cannot be split here");
    }
}

static void check_containers(struct problems *problems, const json_t *doc, const char *path)
{
    check_optional(problems, doc, path, JSON_ARRAY);
    doc_each(item, doc_at(doc, path)) {
        const char *at = arena_printf(problems->arena, "%s[%zu]", path, item_index);

        check_required(problems, doc, at, JSON_OBJECT);
        check_optional(problems, doc, problem_path(problems, at, "resources"), JSON_OBJECT);
        check_amounts(problems, doc, arena_printf(problems->arena, "%s.resources.requests", at));
        check_amounts(problems, doc, arena_printf(problems->arena, "%s.resources.limits", at));
    }
}

static void check_operators(struct problems *problems, const json_t *doc, const char *path)
{
    doc_each(term, doc_at(doc, path)) {
        struct selector selector = term_decode(problems->arena, term);

        vec_each(requirement, &selector.requirements)
            if (requirement->match == MATCH_NEVER)
                problem_add(problems, arena_printf(problems->arena, "%s[%zu]", path, term_index),
                            "the operator for %s must be In, NotIn, Exists, DoesNotExist, Gt or Lt",
                            requirement->key);
    }
}

static void check_claims(struct problems *problems, const json_t *doc)
{
    check_optional(problems, doc, "spec.resourceClaims", JSON_ARRAY);
    doc_each(item, doc_at(doc, "spec.resourceClaims")) {
        const char *at = arena_printf(problems->arena, "spec.resourceClaims[%zu]", item_index);

        check_required(problems, doc, problem_path(problems, at, "name"), JSON_STRING);
        if (!*doc_text(item, "resourceClaimName") == !*doc_text(item, "resourceClaimTemplateName"))
            problem_add(problems, at,
                        "must have one of resourceClaimName and resourceClaimTemplateName");
    }
}

void pod_check(const json_t *doc, struct problems *problems)
{
    string_list keys = doc_keys(problems->arena, doc_at(doc, "spec.nodeSelector"));

    if (doc_is_empty(doc_at(doc, "spec.containers")))
        problem_add(problems, "spec.containers", "must list at least one container");
    check_containers(problems, doc, "spec.containers");
    check_containers(problems, doc, "spec.initContainers");
    check_amounts(problems, doc, "spec.resources.requests");
    check_amounts(problems, doc, "spec.overhead");
    tolerations_check(problems, doc, "spec.tolerations");
    check_optional(problems, doc, "spec.nodeSelector", JSON_OBJECT);
    vec_each(key, &keys)
        check_optional(problems, doc, doc_path_join(problems->arena, "spec.nodeSelector", *key),
                       JSON_STRING);
    check_optional(problems, doc, "spec.affinity", JSON_OBJECT);
    check_operators(problems, doc,
                    "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution."
                    "nodeSelectorTerms");
    check_optional(problems, doc, "spec.topologySpreadConstraints", JSON_ARRAY);
    check_optional(problems, doc, "spec.priority", JSON_INTEGER);
    check_claims(problems, doc);
}
