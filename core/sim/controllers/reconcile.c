#include "core/sim/controllers/reconcile.h"

#include "core/model/kueue/workload.h"
#include "core/model/workloads/workload_kind.h"
#include "core/sim/admission/admission.h"
#include "core/sim/controllers/claims.h"
#include "core/sim/controllers/reaction.h"
#include "core/sim/controllers/stop.h"
#include "core/sim/kueue/cycle.h"
#include "core/sim/scheduler/disruption.h"

#define NOTEBOOK_RESTART ANNOTATION("notebooks.opendatahub.io/notebook-restart")

struct reconciler {
    struct arena *arena;
    json_t *items;
    const char *now;
    struct cluster *cluster; /* as the documents were at the latest `look` */
    struct owner_index *owners;
};

static void look(struct reconciler *state)
{
    state->cluster = cluster_fork(state->arena, &(struct cluster){ 0 });
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        cluster_cover(state->cluster, id, COVERAGE_COMPLETE, NULL);
    doc_each(doc, state->items)
        if (kind_of_doc(doc))
            cluster_put(state->cluster,
                        object_new(kind_of_doc(doc), doc_copy(state->arena, doc), true));
    state->owners = owner_index_new(state->arena, state->cluster);
}

/* The document, marked as changed; or NULL. */
static json_t *edit(const struct reconciler *state, struct target target)
{
    doc_each(doc, state->items) {
        if (target_equal(target_of_doc(doc), target)) {
            doc_set(doc, "metadata.resourceVersion", NULL);
            return doc;
        }
    }
    return NULL;
}

static void remove_pod(const struct reconciler *state, const struct pod *pod)
{
    items_release_claims(state->items, state->cluster, pod);
    for (size_t i = json_array_size(state->items); i-- > 0;) {
        const json_t *doc = json_array_get(state->items, i), *about = doc_at(doc, "involvedObject");

        if (target_equal(target_of_doc(doc), pod->object.id) ||
            (streq(doc_text(about, "kind"), "Pod") &&
             streq(doc_text(about, "name"), pod->object.id.name) &&
             streq(doc_text(about, "namespace"), pod->object.id.namespace)))
            json_array_remove(state->items, i);
    }
}

/* Only a StatefulSet's pods have names that come again. */
static const char *pod_name(const struct reconciler *state, const json_t *owner, int64_t ordinal)
{
    static const char letters[] = "bcdfghjklmnpqrstvwxz2456789";
    char suffix[6] = "";
    uint64_t hash;

    if (streq(doc_text(owner, "kind"), "StatefulSet"))
        return arena_printf(state->arena, "%s-%lld", doc_text(owner, "name"), (long long)ordinal);
    hash = text_hash(TEXT_HASH_START, arena_printf(state->arena, "%lld %s", (long long)ordinal,
                                                   doc_dump(state->arena, state->items)));
    for (size_t i = 0; i < sizeof(suffix) - 1; i++, hash /= sizeof(letters) - 1)
        suffix[i] = letters[hash % (sizeof(letters) - 1)];
    return arena_printf(state->arena, "%s-%s", doc_text(owner, "name"), suffix);
}

static void add_pod(const struct reconciler *state, const json_t *model, const char *name,
                    json_t *owner)
{
    json_t *pod = manifest_clean(state->arena, model);

    doc_set(pod, "apiVersion", json_string("v1"));
    doc_set(pod, "kind", json_string("Pod"));
    doc_set(pod, "metadata.name", doc_string(name));
    doc_set(pod, "metadata.ownerReferences", json_pack("[o]", json_deep_copy(owner)));
    doc_set(pod, "spec.nodeName", NULL);
    doc_set(pod, "status.phase", json_string("Pending"));
    if (!admission_apply(state->arena, state->cluster, pod))
        json_array_append(state->items, pod);
}

static void evict(struct reconciler *state, const struct pod *pod)
{
    struct reaction reaction = { state->arena, state->cluster };
    json_t *owner = doc_at(pod->object.doc, "metadata.ownerReferences[0]");

    reaction_evict(&reaction, pod);
    remove_pod(state, pod);
    if (reaction_replaces(&reaction, pod) && !pod_is_finished(pod) && !pod_is_daemon_or_static(pod))
        add_pod(state, pod->object.doc,
                streq(pod->object.owner.kind, "StatefulSet") ? pod->object.id.name
                                                             : pod_name(state, owner, 0),
                owner);
}

static void end_pods(struct reconciler *state, const struct object *holder)
{
    pod_list pods = pods_ended_by(state->arena, state->owners, holder);

    vec_each(pod, &pods)
        remove_pod(state, *pod);
}

/* A workbench's pod belongs to a StatefulSet, and a model's to a ReplicaSet. */
static json_t *owner_of_pods(struct arena *arena, const struct object *workload)
{
    bool is_notebook = object_is(workload, KIND_NOTEBOOK),
         is_model = object_is(workload, KIND_INFERENCE_SERVICE);

    return arena_json(
        arena,
        json_pack("{ss ss so sb}", "apiVersion",
                  is_notebook || is_model ? "apps/v1" : doc_text(workload->doc, "apiVersion"),
                  "kind",
                  is_notebook ? "StatefulSet"
                  : is_model  ? "ReplicaSet"
                              : workload->id.kind->name,
                  "name", json_sprintf("%s%s", workload->id.name, is_model ? "-predictor" : ""),
                  "controller", true));
}

static void start_pods(struct reconciler *state, const struct object *workload)
{
    pod_set_list sets = pod_sets_of(state->arena, state->cluster, workload->doc);
    json_t *owner = owner_of_pods(state->arena, workload);

    vec_each(set, &sets) {
        if (object_is(workload, KIND_INFERENCE_SERVICE))
            doc_set(set->pod, LABEL("serving.kserve.io/inferenceservice"),
                    doc_string(workload->id.name));
        for (int64_t i = 0; i < set->count; i++)
            add_pod(state, set->pod, pod_name(state, owner, i), owner);
    }
}

static bool has_new_pods(const json_t *before, const json_t *after)
{
    return !json_equal(doc_at(before, "spec"), doc_at(after, "spec")) ||
           switch_is_off(before) != switch_is_off(after) || doc_at(after, NOTEBOOK_RESTART);
}

static void react_to_workload(struct reconciler *state, const struct object *object,
                              const json_t *before)
{
    const struct object *queued = workload_below(state->owners, object);

    if (object_is(object, KIND_WORKLOAD)) {
        if (switch_is_off(object->doc)) {
            end_pods(state, object);
            doc_set(edit(state, object->id), "status", NULL);
        }
    } else if (queued) {
        doc_set(edit(state, queued->id), "spec.queueName",
                doc_string(
                    text_or(doc_text(object->doc, QUEUE_LABEL), as_workload(queued)->local_queue)));
    } else if (has_new_pods(before, object->doc)) {
        end_pods(state, object);
        doc_set(edit(state, object->id), NOTEBOOK_RESTART, NULL);
        if (!switch_is_off(object->doc))
            start_pods(state, object);
    }
}

static void evict_by_taints(struct reconciler *state, const struct node *node)
{
    cluster_each(object, state->cluster, KIND_POD)
        if (streq(as_pod(object)->node_name, node_name(node)) &&
            eviction_delay(node, as_pod(object)) == 0)
            evict(state, as_pod(object));
}

static json_t *condition(const struct reconciler *state, const char *type)
{
    return json_pack("{ss ss ss}", "type", type, "status", "True", "lastTransitionTime",
                     state->now);
}

static void admit(struct reconciler *state, const struct admission_result *result)
{
    const struct object *workload = result->info->workload;
    json_t *owner = doc_at(workload->doc, "metadata.ownerReferences[0]"),
           *assignments = json_array();

    vec_each(victim, &result->victims) {
        end_pods(state, victim->admitted->workload);
        doc_set(edit(state, victim->admitted->workload->id), "status", NULL);
    }
    vec_each(set, &result->assignment.sets) {
        json_t *flavors = json_object();
        resource_list usage = { 0 };

        vec_each(flavor, &set->flavors) {
            json_object_set_new(flavors, flavor->resource, doc_string(flavor->flavor));
            resources_set(state->arena, &usage, flavor->resource, flavor->amount);
        }
        json_array_append_new(assignments,
                              json_pack("{so sI so so}", "name", doc_string(set->request->set.name),
                                        "count", (json_int_t)set->count, "flavors", flavors,
                                        "resourceUsage", resources_encode(state->arena, &usage)));
        for (int64_t i = 0; owner && i < set->count; i++)
            add_pod(state, assigned_pod(state->arena, state->cluster, set),
                    pod_name(state, owner, i), owner);
    }
    doc_set(edit(state, workload->id), "status",
            json_pack("{s{so so} s[oo]}", "admission", "clusterQueue",
                      doc_string(result->queue->name), "podSetAssignments", assignments,
                      "conditions", condition(state, "QuotaReserved"),
                      condition(state, "Admitted")));
}

static void schedule(struct reconciler *state)
{
    struct sim *sim = sim_new(state->arena, state->cluster);
    move_list moves = sim_settle(state->arena, sim);

    vec_each(move, &moves) {
        json_t *pod = move->to ? edit(state, move->pod->object.id) : NULL;

        if (!pod)
            continue;
        doc_set(pod, "spec.nodeName", doc_string(node_name(move->to->node)));
        doc_set(pod, "status",
                json_pack("{ss ss s[o]}", "phase", "Running", "startTime", state->now, "conditions",
                          condition(state, "Ready")));
        items_allocate_claims(state->items, sim, move->to, move->pod, pod);
    }
}

void reconcile(json_t *items, const json_t *before, const json_t *after, timestamp_ms now)
{
    struct arena scratch = { 0 };
    struct reconciler state = { &scratch, items,
                                arena_printf(&scratch, "%.19sZ", timestamp_format(&scratch, now)) };
    const struct object *object;
    admission_result_list admitted;

    look(&state);
    object = cluster_get(state.cluster, target_of_doc(after ? after : before));
    if (object && object_is(object, KIND_POD) && !after)
        evict(&state, as_pod(object));
    else if (object && object_is(object, KIND_NODE))
        evict_by_taints(&state, as_node(object));
    else if (object && kind_among(object->id.kind, KINDS_WITH_PODS & ~KIND_BIT(KIND_POD)))
        react_to_workload(&state, object, before);
    look(&state);
    admitted = kueue_run(kueue_new(&scratch, state.cluster), NULL);
    vec_each(result, &admitted)
        admit(&state, result);
    look(&state);
    schedule(&state);
    arena_release(&scratch);
}
