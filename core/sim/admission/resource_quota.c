#include "core/sim/admission/resource_quota.h"

#include "core/base/quantity.h"

int64_t quota_share(const char *key, const struct pod *pod)
{
    if (streq(key, "pods") || streq(key, "count/pods"))
        return 1;
    if (streq(key, "limits.cpu"))
        return pod->limits.cpu;
    if (streq(key, "limits.memory"))
        return pod->limits.memory;
    if (streq(key, "limits.ephemeral-storage"))
        return pod->storage_limit;
    if (starts_with(key, "requests."))
        return resources_get(&pod->requests, key + strlen("requests."));
    /* A device is counted only under "requests.". */
    return strchr(key, '/') ? 0 : resources_get(&pod->requests, key);
}

static bool has_class(const json_t *expression, const char *class)
{
    const char *match = text_or(doc_text(expression, "operator"), "Exists");
    bool listed = false;

    if (streq(match, "Exists") || streq(match, "DoesNotExist"))
        return (*class != '\0') == streq(match, "Exists");
    doc_each(value, doc_at(expression, "values"))
        listed |= *class && streq(text_or(json_string_value(value), ""), class);
    return listed == streq(match, "In");
}

/* `expression` is NULL for an entry of spec.scopes. */
static bool in_scope(const char *scope, const json_t *expression, const struct pod *pod)
{
    bool negated = starts_with(scope, "Not");

    if (ends_with(scope, "BestEffort"))
        return pod_is_best_effort(pod) != negated;
    if (ends_with(scope, "Terminating"))
        return pod->has_deadline != negated;
    return streq(scope, "PriorityClass") && has_class(expression, pod->priority_class);
}

static bool in_scopes(const struct object *quota, const struct pod *pod)
{
    doc_each(scope, doc_at(quota_spec(quota), "scopes"))
        if (!in_scope(text_or(json_string_value(scope), ""), NULL, pod))
            return false;
    doc_each(expression, doc_at(quota_spec(quota), "scopeSelector.matchExpressions"))
        if (!in_scope(doc_text(expression, "scopeName"), expression, pod))
            return false;
    return true;
}

pod_list quota_holders(struct arena *arena, const struct cluster *cluster,
                       const struct object *quota)
{
    string_list projects = projects_of_quota(arena, cluster, quota);
    pod_list holders = { 0 };

    vec_each(project, &projects) {
        struct object_span pods = cluster_within(cluster, KIND_POD, *project);

        vec_each(pod, &pods)
            if (!pod_is_finished(as_pod(*pod)) && in_scopes(quota, as_pod(*pod)))
                vec_push(arena, &holders, as_pod(*pod));
    }
    return holders;
}

int64_t quota_used(const struct cluster *cluster, const struct object *quota, const char *key)
{
    struct arena scratch = { 0 };
    int64_t used = 0;
    pod_list holders;

    if (amount_from_json(key, json_object_get(quota_status_used(quota), key), &used))
        return used;
    if (cluster_count(cluster, KIND_POD) == 0)
        return 0;
    holders = quota_holders(&scratch, cluster, quota);
    vec_each(pod, &holders)
        used = quantity_add(used, quota_share(key, *pod));
    arena_release(&scratch);
    return used;
}

static bool leaves_unstated(struct arena *arena, const char *key, const struct pod *pod)
{
    container_list containers = pod_containers(arena, doc_at(pod->object.doc, "spec"));
    const char *dot = strchr(key, '.'), *resource = dot ? dot + 1 : key;
    const char *path = arena_printf(arena, "resources.%s.%s",
                                    starts_with(key, "limits.") ? "limits" : "requests", resource);

    if ((!streq(resource, "cpu") && !streq(resource, "memory")) ||
        doc_at(pod->object.doc, "spec.resources"))
        return false;
    vec_each(container, &containers)
        if (!doc_at(*container, path))
            return true;
    return false;
}

static struct quota_line *line_for(struct arena *arena, const struct cluster *cluster,
                                   quota_list *lines, const struct object *quota,
                                   const struct resource *hard)
{
    vec_each(line, lines)
        if (line->quota == quota && streq(line->key, hard->name))
            return line;
    *vec_add(arena, lines) = (struct quota_line){ quota, hard->name, hard->amount,
                                                  quota_used(cluster, quota, hard->name) };
    return &lines->items[lines->count - 1];
}

void quota_charge(struct arena *arena, const struct cluster *cluster, quota_list *lines,
                  const struct pod *pod, int64_t count)
{
    object_list quotas = quotas_of_project(arena, cluster, pod->object.id.namespace);

    vec_each(entry, &quotas) {
        const struct object *quota = *entry;
        resource_list limits;

        if (count == 0 || !in_scopes(quota, pod))
            continue;
        limits = quota_hard(arena, quota);
        vec_each(hard, &limits) {
            int64_t share = quota_share(hard->name, pod);
            bool unstated = leaves_unstated(arena, hard->name, pod);
            struct quota_line *line;

            if (share == 0 && !unstated)
                continue;
            line = line_for(arena, cluster, lines, quota, hard);
            line->wanted = quantity_add(line->wanted, quantity_times(share, count));
            line->unstated |= unstated;
        }
    }
}

void quota_refund(const struct cluster *cluster, quota_list *lines, const struct pod *pod)
{
    vec_each(line, lines)
        if (quota_limits_project(cluster, line->quota, pod->object.id.namespace) &&
            in_scopes(line->quota, pod))
            line->used = max_int64(quantity_add(line->used, -quota_share(line->key, pod)), 0);
}

const struct quota_line *quota_exceeded(const quota_list *lines)
{
    vec_each(line, lines)
        if (line->unstated || quantity_add(line->used, line->wanted) > line->hard)
            return line;
    return NULL;
}
