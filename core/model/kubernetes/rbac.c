#include "core/model/kubernetes/rbac.h"

static bool is_subject(struct arena *arena, const json_t *subject, const char *user,
                       const char *home)
{
    const char *kind = doc_text(subject, "kind"), *name = doc_text(subject, "name");
    const char *accounts = "system:serviceaccounts";

    if (streq(kind, "ServiceAccount"))
        return streq(user, arena_printf(arena, "system:serviceaccount:%s:%s",
                                        text_or(doc_text(subject, "namespace"), home), name));
    if (streq(kind, "Group") && starts_with(name, accounts))
        return starts_with(
            user, arena_printf(arena, "system:serviceaccount%s:", name + strlen(accounts)));
    return streq(name, streq(kind, "Group") ? "system:authenticated" : user);
}

static bool lists(struct arena *arena, const json_t *rule, const char *field, const char *word)
{
    string_list words = doc_strings(arena, rule, field);

    return strings_contain(&words, word) || strings_contain(&words, "*");
}

static enum access review_binding(struct arena *arena, const struct cluster *cluster,
                                  const struct object *binding, const char *user,
                                  struct right right)
{
    bool local = streq(doc_text(binding->doc, "roleRef.kind"), "Role"), named = false;
    const struct object *role =
        cluster_find(cluster, local ? KIND_ROLE : KIND_CLUSTER_ROLE,
                     local ? binding->id.namespace : "", doc_text(binding->doc, "roleRef.name"));

    doc_each(subject, doc_at(binding->doc, "subjects"))
        named |= is_subject(arena, subject, user, binding->id.namespace);
    if (!named || (*binding->id.namespace && !streq(binding->id.namespace, right.namespace)))
        return ACCESS_DENIED;
    /* The rules of an aggregated role are filled in by a controller, so a manifest has none. */
    if (!role || (doc_at(role->doc, "aggregationRule") && doc_is_empty(doc_at(role->doc, "rules"))))
        return ACCESS_UNKNOWN;
    doc_each(rule, doc_at(role->doc, "rules"))
        if (lists(arena, rule, "verbs", right.verb) &&
            lists(arena, rule, "apiGroups", right.kind->group) &&
            lists(arena, rule, "resources", right.kind->plural) &&
            doc_is_empty(doc_at(rule, "resourceNames")))
            return ACCESS_ALLOWED;
    return ACCESS_DENIED;
}

enum access rbac_review(const struct cluster *cluster, const char *user, struct right right)
{
    size_t answers[ACCESS_ALLOWED + 1] = { 0 };
    struct arena scratch = { 0 };

    for (enum kind_id id = KIND_ROLE_BINDING; id <= KIND_CLUSTER_ROLE_BINDING; id++)
        cluster_each(binding, cluster, id)
            answers[review_binding(&scratch, cluster, binding, user, right)]++;
    arena_release(&scratch);
    if (answers[ACCESS_ALLOWED] > 0)
        return ACCESS_ALLOWED;
    return answers[ACCESS_UNKNOWN] == 0 && answers[ACCESS_DENIED] > 0 ? ACCESS_DENIED
                                                                      : ACCESS_UNKNOWN;
}
