/* The commands about Kueue, and those of them that change a queue. */
#include "tui/commands/queue/queue.h"

#include "core/change/impact/impact.h"
#include "core/model/kueue/queue_edit.h"
#include "core/model/lookup.h"
#include "forms/queue_forms.h"
#include "tui/cli/operand.h"

static const struct kind *kind_of_operand(struct arena *arena, const char *operand)
{
    return strchr(operand, '/') ? kind_by_word(arena_strndup(arena, operand, strcspn(operand, "/")))
                                : NULL;
}

const struct object *find_queue(const struct call *call, kind_set kinds, struct error *err)
{
    const char *operand = values_text(&call->values, "queue");

    if (kind_of_operand(call->arena, operand))
        return find_typed(call, operand, kinds, err);
    return lookup_object(call->cluster, &(struct lookup){ kinds, "queue", call->namespace },
                         operand, err);
}

static const struct label amount_fields[] = { { "quota", "nominalQuota" },
                                              { "borrowing-limit", "borrowingLimit" },
                                              { "lending-limit", "lendingLimit" } };

static bool fill_quotas(const struct call *call, json_t *doc, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(amount_fields); i++) {
        string_list texts = values_all(call->arena, &call->values, amount_fields[i].key);

        vec_each(text, &texts) {
            if (**text && !queue_set_amount(call->arena, call->cluster, doc, amount_fields[i].value,
                                            *text, err)) {
                error_set(err, err->code, arena_printf(call->arena, "--%s", amount_fields[i].key),
                          "%s", err->message);
                return false;
            }
        }
    }
    return true;
}

/* A LocalQueue has no quota of its own, so there it means the ClusterQueue's. */
static const struct object *queue_with_quota(const struct call *call, struct error *err)
{
    const struct object *queue = find_queue(call, KINDS_QUEUE, err);

    if (queue && kind_id_of(queue->id.kind) == KIND_LOCAL_QUEUE)
        return find_named(call, KIND_CLUSTER_QUEUE, doc_text(queue->doc, "spec.clusterQueue"), err);
    return queue;
}

static bool set_quota(const struct call *call, struct plan *plan, struct error *err)
{
    const struct object *queue = queue_with_quota(call, err);
    json_t *doc = queue ? plan_edit(plan, queue->id, err) : NULL;

    if (doc && call->values.count == 1)
        return fail_field(err, "--quota", "say what to change, such as nvidia.com/gpu=8");
    return doc && fill_quotas(call, doc, err) && plan_put(plan, doc, err);
}

static void offer_amounts(struct call *call, const json_t *flavor)
{
    doc_each(entry, doc_at(flavor, "resources")) {
        const char *resource = doc_text(entry, "name");
        int64_t amount;

        for (size_t i = 0; i < COUNT_OF(amount_fields); i++)
            if (amount_from_json(resource, doc_at(entry, amount_fields[i].value), &amount))
                call_offer(call, amount_fields[i].key,
                           arena_printf(call->arena, "%s:%s=%s", doc_text(flavor, "name"), resource,
                                        amount_format(call->arena, resource, amount)));
    }
}

static bool prefill_quota(struct call *call, struct error *err)
{
    const struct object *queue = queue_with_quota(call, err);

    doc_each(group, doc_at(queue ? queue->doc : NULL, "spec.resourceGroups"))
        doc_each(flavor, doc_at(group, "flavors"))
            offer_amounts(call, flavor);
    return queue != NULL;
}

/* The SDK takes the first default that it finds, so a project must have only one. */
static bool make_default(struct plan *plan, struct target chosen, struct error *err)
{
    string_list names = project_queues(plan->arena, plan->after, chosen.namespace);

    vec_each(name, &names) {
        json_t *doc = plan_edit(plan, (struct target){ chosen.kind, chosen.namespace, *name }, err);

        if (streq(*name, chosen.name))
            doc_set(doc, DEFAULT_QUEUE, json_string("true"));
        else if (strcasecmp(doc_text(doc, DEFAULT_QUEUE), "true") == 0)
            doc_set(doc, DEFAULT_QUEUE, NULL);
        if (!doc || !plan_put(plan, doc, err))
            return false;
    }
    return true;
}

static bool set_default(const struct call *call, struct plan *plan, struct error *err)
{
    const struct object *queue = find_queue(call, KIND_BIT(KIND_LOCAL_QUEUE), err);

    return queue && make_default(plan, target_copy(call->arena, queue->id), err);
}

static bool fill_local_queue(const struct call *call, json_t *doc, struct error *err)
{
    const char *above = values_text(&call->values, "cluster-queue");

    if (!above && cluster_count(call->cluster, KIND_CLUSTER_QUEUE) == 1)
        above = cluster_items(call->cluster, KIND_CLUSTER_QUEUE)[0]->id.name;
    doc_set(doc, "spec.clusterQueue", doc_string(above));
    return *doc_text(doc, "metadata.namespace") ||
           fail_field(err, "metadata.namespace",
                      "a LocalQueue needs a project: pass -n, or write localqueue/PROJECT/NAME");
}

static bool fill_cluster_queue(const struct call *call, json_t *doc, struct error *err)
{
    /* Without a selector, a ClusterQueue would serve no project. */
    doc_set(doc, "spec.namespaceSelector", json_object());
    if (values_text(&call->values, "cohort"))
        doc_set(doc, queue_cohort_path(doc), doc_string(values_text(&call->values, "cohort")));
    if (values_text(&call->values, "strategy"))
        doc_set(doc, "spec.queueingStrategy", doc_string(values_text(&call->values, "strategy")));
    return fill_quotas(call, doc, err);
}

static bool fill_flavor(const struct call *call, json_t *doc, struct error *err)
{
    string_list tolerations = values_all(call->arena, &call->values, "toleration");

    vec_each(text, &tolerations) {
        json_t *toleration = toleration_parse(call->arena, *text, err);

        if (!toleration)
            return fail_field(err, "--toleration", "%s", err->message);
        json_array_append(doc_array(doc, "spec.tolerations"), toleration);
    }
    return call_fill_map(call, "node-label", doc, "spec.nodeLabels", err);
}

static const struct recipe {
    enum kind_id kind;
    bool (*fill)(const struct call *call, json_t *doc, struct error *err);
    const char *const *fields;
} recipes[] = {
    { KIND_LOCAL_QUEUE, fill_local_queue,
      (const char *const[]){ "queue", "cluster-queue", "default", NULL } },
    { KIND_CLUSTER_QUEUE, fill_cluster_queue,
      (const char *const[]){ "queue", "quota", "borrowing-limit", "lending-limit", "cohort",
                             "strategy", NULL } },
    { KIND_RESOURCE_FLAVOR, fill_flavor,
      (const char *const[]){ "queue", "node-label", "toleration", NULL } },
};

static bool create_from(const struct call *call, struct plan *plan, const struct recipe *recipe,
                        const char *path, struct error *err)
{
    const struct kind *kind = kind_get(recipe->kind);
    string_list fields = strings_of(call->arena, recipe->fields);
    const char *slash = kind->cluster_wide ? NULL : strchr(path, '/');
    const char *namespace =
        slash ? arena_strndup(call->arena, path, (size_t)(slash - path)) : call->namespace;
    json_t *doc = arena_json(
        call->arena,
        json_pack("{ss ss s{so} s{}}", "apiVersion",
                  cluster_api_version(call->arena, call->cluster, recipe->kind), "kind", kind->name,
                  "metadata", "name", doc_string(slash ? slash + 1 : path), "spec"));

    vec_each(value, &call->values)
        if (!strings_contain(&fields, value->field->name))
            return fail_field(err, arena_printf(call->arena, "--%s", value->field->name),
                              "does not apply to a %s", kind->name);
    /* Files do not say which version is served, but their queues show it. */
    if (!call->cluster->stores[recipe->kind].version &&
        cluster_count(call->cluster, KIND_CLUSTER_QUEUE) > 0)
        doc_set(doc, "apiVersion",
                json_deep_copy(doc_at(cluster_items(call->cluster, KIND_CLUSTER_QUEUE)[0]->doc,
                                      "apiVersion")));
    if (!kind->cluster_wide && namespace)
        doc_set(doc, "metadata.namespace", doc_string(namespace));
    return recipe->fill(call, doc, err) && plan_create(plan, doc, err) &&
           (!values_switch(&call->values, "default", false) ||
            make_default(plan, target_of_doc(doc), err));
}

static bool create_queue(const struct call *call, struct plan *plan, struct error *err)
{
    const char *operand = values_text(&call->values, "queue");

    for (size_t i = 0; i < COUNT_OF(recipes); i++)
        if (kind_of_operand(call->arena, operand) == kind_get(recipes[i].kind))
            return create_from(call, plan, &recipes[i], strchr(operand, '/') + 1, err);
    return fail_field(err, "--queue",
                      "\"%s\" is not localqueue/NAME, clusterqueue/NAME or resourceflavor/NAME",
                      operand);
}

const struct command queue_commands[] = {
    { "queue list", "List Kueue's queues, with their quota and pending workloads", NULL,
      KINDS_KUEUE, list_queues },
    { "queue show", "Show a queue's quota and its pending workloads", queue_form, KINDS_KUEUE,
      show_queue },
    { "queue create", "Create a LocalQueue, ClusterQueue or ResourceFlavor", queue_create_form,
      KINDS_IMPACT, .change = create_queue },
    { "queue set-default", "Make a LocalQueue its project's default", queue_form, KINDS_IMPACT,
      .change = set_default },
    { "queue set-quota", "Change what a ClusterQueue may use, borrow and lend", queue_quota_form,
      KINDS_IMPACT, .change = set_quota, .prefill = prefill_quota },
    { "workload list", "List Kueue's Workloads, and why they wait", workload_list_form, KINDS_KUEUE,
      list_workloads },
    { "workload show", "Show a Workload with its pod sets and conditions", workload_form,
      KINDS_KUEUE, show_workload },

    { 0 },
};
