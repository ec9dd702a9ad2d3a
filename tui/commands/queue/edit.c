/* The commands that create, change and delete queues and flavors. */
#include "tui/commands/queue/queue.h"

#include "core/model/names.h"
#include "tui/cli/operand.h"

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

bool set_default_queue(const struct call *call, struct plan *plan, struct error *err)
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

#define PROJECT_LABEL "kubernetes.io/metadata.name"

static bool fill_projects(const struct call *call, json_t *doc, struct error *err)
{
    string_list given = values_split(call->arena, &call->values, "projects"), names = { 0 };
    json_t *selector = arena_json(call->arena, json_object());
    bool any = false;

    vec_each(text, &given) {
        const char *equals = strchr(*text, '='),
                   *key = arena_strndup(call->arena, *text, strcspn(*text, "=")), *complaint;

        any |= **text != '\0';
        if (!**text || streq(*text, "*"))
            continue;
        if ((complaint =
                 name_complaint(call->arena, equals ? NAME_LABEL_KEY : NAME_DNS_LABEL, key)))
            return fail_field(err, "--projects", "%s", complaint);
        if (equals)
            doc_set(selector, doc_path_join(call->arena, "matchLabels", key),
                    doc_string(equals + 1));
        else
            vec_push(call->arena, &names, key);
    }
    if (names.count > 0)
        doc_set(selector, "matchExpressions",
                json_pack("[{ss ss so}]", "key", PROJECT_LABEL, "operator", "In", "values",
                          doc_string_array(&names)));
    if (strings_contain(&given, "*") && !doc_is_empty(selector))
        return fail_field(err, "--projects",
                          "* means all projects, so it cannot stand beside others");
    if (any)
        doc_set(doc, "spec.namespaceSelector", json_incref(selector));
    return true;
}

static const char *weight_text(struct arena *arena, const json_t *doc)
{
    return doc_at(doc, "spec.fairSharing.weight") ? arena_printf(arena, "%g", queue_weight(doc))
                                                  : "";
}

/* Of a Cohort or a ClusterQueue. */
static bool fill_place_in_cohort(const struct call *call, json_t *doc, struct error *err)
{
    const char *cohort = values_text(&call->values, "cohort"),
               *weight = values_text(&call->values, "weight");

    (void)err;
    if (cohort)
        doc_set(doc, queue_cohort_path(doc), *cohort ? doc_string(cohort) : NULL);
    if (weight && !streq(weight, weight_text(call->arena, doc)))
        doc_set(doc, *weight ? "spec.fairSharing.weight" : "spec.fairSharing",
                *weight ? doc_string(weight) : NULL);
    return true;
}

static bool fill_cluster_queue(const struct call *call, json_t *doc, struct error *err)
{
    const char *strategy = values_text(&call->values, "strategy");

    if (strategy &&
        !streq(strategy, text_or(doc_text(doc, "spec.queueingStrategy"), "BestEffortFIFO")))
        doc_set(doc, "spec.queueingStrategy", doc_string(strategy));
    return fill_place_in_cohort(call, doc, err) && fill_projects(call, doc, err) &&
           fill_quotas(call, doc, err);
}

static bool fill_flavor(const struct call *call, json_t *doc, struct error *err)
{
    string_list tolerations = values_all(call->arena, &call->values, "toleration");

    if (tolerations.count > 0)
        doc_set(doc, "spec.tolerations", NULL);
    vec_each(text, &tolerations) {
        json_t *toleration = **text ? toleration_parse(call->arena, *text, err) : NULL;

        if (!**text)
            continue;
        if (!toleration)
            return fail_field(err, "--toleration", "%s", err->message);
        json_array_append(doc_array(doc, "spec.tolerations"), toleration);
    }
    return call_fill_map(call, "node-label", doc, "spec.nodeLabels", err);
}

static const struct recipe {
    enum kind_id kind;
    bool (*fill)(const struct call *call, json_t *doc, struct error *err);
} recipes[] = {
    { KIND_LOCAL_QUEUE, fill_local_queue },
    { KIND_CLUSTER_QUEUE, fill_cluster_queue },
    { KIND_RESOURCE_FLAVOR, fill_flavor },
    { KIND_COHORT, fill_place_in_cohort },
};

static bool fields_apply(const struct call *call, const struct recipe *recipe, struct error *err)
{
    const char *kind = kind_get(recipe->kind)->name;
    const struct field *misfit = call_misfit(call, "kind", kind);

    return !misfit || fail_field(err, arena_printf(call->arena, "--%s", misfit->name),
                                 "does not apply to a %s", kind);
}

static void open_to_all(const struct call *call, struct plan *plan, json_t *doc)
{
    /* Without a selector, a ClusterQueue would serve no project. */
    doc_set(doc, "spec.namespaceSelector", json_object());
    if (text_or(values_text(&call->values, "projects"), NULL))
        return;
    finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_NEXT_STEP, target_of_doc(doc),
                "Every project may use ClusterQueue %s", doc_text(doc, "metadata.name"));
    finding_remedy(&plan->findings,
                   "Name those that may with --projects, or confirm all with --projects '*'");
}

static bool create_from(const struct call *call, struct plan *plan, const struct recipe *recipe,
                        const char *path, struct error *err)
{
    const struct kind *kind = kind_get(recipe->kind);
    const char *slash = kind->cluster_wide ? NULL : strchr(path, '/');
    const char *namespace =
        slash ? arena_strndup(call->arena, path, (size_t)(slash - path)) : call->namespace;
    json_t *doc = arena_json(
        call->arena,
        json_pack("{ss ss s{so} s{}}", "apiVersion",
                  cluster_api_version(call->arena, call->cluster, recipe->kind), "kind", kind->name,
                  "metadata", "name", doc_string(slash ? slash + 1 : path), "spec"));

    if (!fields_apply(call, recipe, err))
        return false;
    if (recipe->kind == KIND_CLUSTER_QUEUE)
        open_to_all(call, plan, doc);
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

bool create_queue(const struct call *call, struct plan *plan, struct error *err)
{
    const char *operand = values_text(&call->values, "queue");

    for (size_t i = 0; i < COUNT_OF(recipes); i++)
        if (kind_of_operand(call->arena, operand) == kind_get(recipes[i].kind))
            return create_from(call, plan, &recipes[i], strchr(operand, '/') + 1, err);
    return fail_field(
        err, "--queue",
        "\"%s\" is not localqueue/NAME, clusterqueue/NAME, cohort/NAME or resourceflavor/NAME",
        operand);
}

static const struct recipe *recipe_of(const struct object *object)
{
    const struct recipe *recipe = recipes;

    while (!object_is(object, recipe->kind))
        recipe++;
    return recipe;
}

static const struct object *find_editable(const struct call *call, struct error *err)
{
    const struct object *queue = find_queue(call, KINDS_QUEUE_SETTING, err);
    const char *operand = values_text(&call->values, "queue");

    if (!queue && kind_of_operand(call->arena, operand) == kind_get(KIND_COHORT))
        error_set(err, err->code, "",
                  "%s; one that queues only name has no settings until `queue create %s`",
                  err->message, operand);
    if (!queue || !object_is(queue, KIND_LOCAL_QUEUE))
        return queue;
    error_set(err, ERROR_INVALID, "",
              "Kueue lets nobody change the ClusterQueue of %s, and it has no other setting; edit "
              "clusterqueue/%s, or delete this one and create it again",
              target_text(call->arena, queue->id), doc_text(queue->doc, "spec.clusterQueue"));
    return NULL;
}

bool edit_queue(const struct call *call, struct plan *plan, struct error *err)
{
    const struct object *queue = find_editable(call, err);
    json_t *doc =
        queue && fields_apply(call, recipe_of(queue), err) ? plan_edit(plan, queue->id, err) : NULL;

    return doc && recipe_of(queue)->fill(call, doc, err) && plan_put(plan, doc, err);
}

/* A selector that the field cannot say is not offered, and so stays. */
static void offer_projects(struct call *call, const json_t *stored)
{
    struct selector selector = selector_decode(call->arena, stored);
    string_list texts = { 0 };

    vec_each(requirement, &selector.requirements) {
        bool is_name = streq(requirement->key, PROJECT_LABEL);

        if (requirement->match != MATCH_IN || (!is_name && requirement->values.count != 1))
            return;
        vec_each(value, &requirement->values)
            vec_push(call->arena, &texts,
                     is_name ? *value
                             : arena_printf(call->arena, "%s=%s", requirement->key, *value));
    }
    if (texts.count == 0 && !selector.nothing)
        call_offer(call, "projects", "*");
    vec_each(text, &texts)
        call_offer(call, "projects", *text);
}

bool prefill_queue(struct call *call, struct error *err)
{
    const struct object *queue = find_editable(call, err);
    const json_t *spec = doc_at(queue ? queue->doc : NULL, "spec");
    label_map labels = labels_decode(call->arena, doc_at(spec, "nodeLabels"));
    toleration_list tolerations = tolerations_decode(call->arena, doc_at(spec, "tolerations"));

    if (!queue)
        return false;
    call_tell(call, "kind", queue->id.kind->name);
    vec_each(label, &labels)
        call_offer(call, "node-label",
                   arena_printf(call->arena, "%s=%s", label->key, label->value));
    vec_each(toleration, &tolerations)
        call_offer(call, "toleration", toleration_format(call->arena, toleration));
    if (object_is(queue, KIND_RESOURCE_FLAVOR))
        return true;
    call_offer(call, "cohort", queue_parent(queue->doc));
    call_offer(call, "weight", weight_text(call->arena, queue->doc));
    if (object_is(queue, KIND_COHORT))
        return true;
    offer_projects(call, doc_at(spec, "namespaceSelector"));
    call_offer(call, "strategy", text_or(doc_text(spec, "queueingStrategy"), "BestEffortFIFO"));
    return true;
}

bool delete_queues(const struct call *call, struct plan *plan, struct error *err)
{
    string_list operands = values_all(call->arena, &call->values, "queue");

    vec_each(operand, &operands) {
        const struct object *queue = lookup_queue(call, *operand, KINDS_QUEUE_SETTING, err);

        if (!queue || !plan_delete(plan, queue->id, err))
            return false;
    }
    return true;
}

bool switch_queue(const struct call *call, struct plan *plan, struct error *err)
{
    const struct object *queue = find_queue(call, KINDS_QUEUE, err);
    json_t *doc = queue ? plan_edit(plan, queue->id, err) : NULL;
    const char *hold = values_switch(&call->values, "drain", false) ? "HoldAndDrain" : "Hold";

    if (!doc)
        return false;
    if (call->command->switching == SWITCH_OFF || queue_is_stopped(doc))
        doc_set(doc, "spec.stopPolicy",
                json_string(call->command->switching == SWITCH_OFF ? hold : "None"));
    return plan_put(plan, doc, err);
}
