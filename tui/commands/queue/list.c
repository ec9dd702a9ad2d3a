/* `queue list`. */
#include "tui/commands/queue/list.h"

#include "core/base/quantity.h"
#include "core/base/words.h"
#include "core/diagnose/queue/quota_health.h"
#include "core/model/gpu/vendor.h"
#include "core/sim/kueue/share.h"
#include "tui/cli/operand.h"
#include "tui/commands/describe.h"

const struct column queue_columns[] = {
    { "NAME", "name",
      .help =
          "Cohorts, their ClusterQueues, and the LocalQueues that lead to those; * is a default" },
    { "KIND", "kind", COLUMN_WIDE, "Cohort, ClusterQueue or LocalQueue" },
    { "PARENT", NULL, COLUMN_OPTIONAL, "Its cohort, or its ClusterQueue" },
    { "RESOURCE", NULL, COLUMN_USEFUL | COLUMN_REPEATS,
      "What the quota counts: its first accelerator; the pane has the others" },
    { "QUOTA", NULL, COLUMN_NUMERIC, "What its admitted work has reserved, of the nominal quota" },
    { "BORROWED", NULL, COLUMN_NUMBER | COLUMN_OPTIONAL,
      "How much of that is borrowed from its cohort" },
    { "SHARE", "weightedShare", COLUMN_NUMBER | COLUMN_NO_CSV,
      "Under fair sharing: the thousandths of its cohort that it borrows, over its weight. The "
      "lowest is admitted first, and the highest preempted first" },
    { "WEIGHT", "weight", COLUMN_NUMBER | COLUMN_OPTIONAL | COLUMN_NO_CSV,
      "Under fair sharing: twice the weight may borrow twice as much" },
    { "RUNNING", "running", COLUMN_NUMBER | COLUMN_OPTIONAL, "The Workloads that it has admitted",
      "RUN" },
    { "WAITING", "waiting", COLUMN_NUMBER, "Those that wait in it", "WAIT" },
    { "NOTE", "findings", COLUMN_SENTENCE, HELP_NOTE },
    { "SHARE", NULL, COLUMN_CSV_ONLY },
    { NULL, "namespace" },
    { NULL, "clusterQueue" },
    { NULL, "cohort" },
    { NULL, "default" },
    { NULL, "quotas" },
    { 0 },
};

bool is_in_local_queue(const struct object *workload, const struct object *local)
{
    return streq(workload->id.namespace, local->id.namespace) &&
           streq(as_workload(workload)->local_queue, local->id.name);
}

static void count_admitted(struct queue_status *status, const struct admitted_workload *admitted)
{
    vec_push(status->kueue->arena, &status->admitted, admitted->workload);
    vec_each(entry, &admitted->usage)
        usage_add(status->kueue->arena, &status->used, entry->pair, entry->amount);
}

/* Those of a stopped or stranded LocalQueue wait too, though they are in no line. */
static void count_local(struct queue_status *status)
{
    struct object_span workloads =
        cluster_within(status->kueue->cluster, KIND_WORKLOAD, status->object->id.namespace);

    vec_each(workload, &workloads) {
        const struct admitted_workload *admitted;

        if (!is_in_local_queue(*workload, status->object))
            continue;
        if (as_workload(*workload)->state == WORKLOAD_WAITING)
            status->waiting++;
        else if ((admitted = quota_tree_admitted(status->kueue->tree, *workload)))
            count_admitted(status, admitted);
    }
}

static void count_nominal(struct queue_status *status, const struct quota_node *node)
{
    for (size_t pair = 0; pair < status->kueue->tree->pairs.count; pair++)
        if (node->quotas[pair].defined)
            usage_add(status->kueue->arena, &status->nominal, pair, node->quotas[pair].nominal);
}

static void count_tree(struct queue_status *status, const struct quota_node *node)
{
    count_nominal(status, node);
    vec_each(admitted, &node->admitted)
        count_admitted(status, *admitted);
    if (node->object && object_is(node->object, KIND_CLUSTER_QUEUE))
        status->waiting += (int64_t)status->kueue->pending[node->position].workloads.count;
    vec_each(child, &node->children)
        count_tree(status, *child);
}

/* Files that define a queue do not say that nothing is in it. */
static bool holds_only_manifests(const struct cluster *cluster, const struct object *queue)
{
    return cluster->recorded && !*queue->uid && !doc_at(queue->doc, "status") &&
           cluster_count(cluster, KIND_WORKLOAD) == 0;
}

static struct queue_status status_of(struct kueue *kueue, struct owner_index *owners,
                                     const struct object *object)
{
    bool local = kind_id_of(object->id.kind) == KIND_LOCAL_QUEUE;
    struct quota_node *quota =
        local ? quota_tree_queue(kueue->tree, doc_text(object->doc, "spec.clusterQueue"))
              : quota_tree_node(kueue->tree, object->id);
    struct queue_status status = { kueue, object, quota, local, .findings.arena = kueue->arena };
    enum coverage coverage = kueue->cluster->stores[KIND_WORKLOAD].coverage;

    if (local)
        count_local(&status);
    if (quota)
        (local ? count_nominal : count_tree)(&status, quota);
    status.running = (int64_t)status.admitted.count;
    /* Without its ClusterQueue, what a LocalQueue holds is not in the tree. */
    if (!cluster_knows(kueue->cluster, KIND_BIT(KIND_WORKLOAD) | KIND_BIT(KIND_CLUSTER_QUEUE)))
        status.running = -1;
    if (!cluster_knows(kueue->cluster, KIND_BIT(KIND_WORKLOAD) | KIND_BIT(KIND_LOCAL_QUEUE)) &&
        !(local && (coverage == COVERAGE_PARTIAL || coverage == COVERAGE_COMPLETE)))
        status.waiting = -1;
    if (holds_only_manifests(kueue->cluster, object))
        status.running = status.waiting = -1;
    if (!object_is(object, KIND_COHORT))
        examine_queue(kueue->tree, object, &status.findings);
    if (local)
        examine_bypass(kueue->cluster, owners, object->id.namespace, &status.findings);
    return status;
}

int64_t used_of(const struct queue_status *status, size_t pair)
{
    return status->running < 0 ? -1 : usage_get(&status->used, pair);
}

int64_t borrowed_of(const struct queue_status *status, size_t pair)
{
    const struct quota *quota = &status->quota->quotas[pair];

    if (!cluster_knows(status->kueue->cluster, KIND_BIT(KIND_WORKLOAD)) ||
        holds_only_manifests(status->kueue->cluster, status->object))
        return -1;
    return status->quota->parent && quota->used > quota->total ? quota->used - quota->total : 0;
}

static json_t *amount_json(struct arena *arena, const char *resource, int64_t amount)
{
    return amount < 0 ? json_null() : json_string(amount_format(arena, resource, amount));
}

static json_t *quotas_json(const struct queue_status *status)
{
    const struct quota_tree *tree = status->kueue->tree;
    struct arena *arena = tree->arena;
    json_t *quotas = json_array();

    vec_each(nominal, &status->nominal) {
        size_t pair = nominal->pair;
        const struct quota *quota = &status->quota->quotas[pair];
        const char *resource = tree->pairs.items[pair].resource;

        json_array_append_new(
            quotas,
            json_pack("{so so so so so so so}", "flavor",
                      doc_string(tree->pairs.items[pair].flavor), "resource", doc_string(resource),
                      "nominal", amount_json(arena, resource, nominal->amount), "used",
                      amount_json(arena, resource, used_of(status, pair)), "borrowed",
                      amount_json(arena, resource, borrowed_of(status, pair)), "borrowingLimit",
                      amount_json(arena, resource, quota->borrowing_limit), "lendingLimit",
                      amount_json(arena, resource, quota->lending_limit)));
    }
    return quotas;
}

void table_amount(struct table *table, const char *resource, int64_t amount)
{
    table_text(table, ROLE_TEXT, "%s",
               amount < 0 ? "?" : amount_round(table->arena, resource, amount))
        ->number = amount;
}

void table_amount_meter(struct table *table, const char *resource, int64_t used, int64_t total)
{
    table_meter_with(table, used, total,
                     arena_printf(table->arena, "%s/%s",
                                  used < 0 ? "?" : amount_round(table->arena, resource, used),
                                  amount_round(table->arena, resource, total)));
}

/* The queue's first accelerator, or else its first resource; NULL if it has none. */
static const char *headline_resource(const struct queue_status *status)
{
    const struct quota_tree *tree = status->kueue->tree;
    const char *found = NULL;

    vec_each(nominal, &status->nominal)
        if (!found ||
            (!is_accelerator(found) && is_accelerator(tree->pairs.items[nominal->pair].resource)))
            found = tree->pairs.items[nominal->pair].resource;
    return found;
}

/* Summed over the flavors. */
static void add_headline(struct table *table, const struct queue_status *status)
{
    const struct quota_tree *tree = status->kueue->tree;
    const char *resource = headline_resource(status);
    int64_t used = 0, nominal = 0, borrowed = 0;

    table_text(table, ROLE_TEXT, "%s", text_or(resource, ""));
    for (size_t pair = 0; resource && pair < tree->pairs.count; pair++) {
        if (!streq(tree->pairs.items[pair].resource, resource))
            continue;
        used = quantity_add(used, used_of(status, pair));
        nominal = quantity_add(nominal, usage_get(&status->nominal, pair));
        borrowed = quantity_add(borrowed, borrowed_of(status, pair));
    }
    if (resource)
        table_amount_meter(table, resource, used, nominal);
    else
        table_text(table, ROLE_TEXT, "%s", "");
    if (resource && !status->local && (status->quota->parent || status->quota->height == 0))
        table_amount(table, resource, borrowed);
    else
        table_text(table, ROLE_TEXT, "%s", "");
}

/* Returns the share's text. */
static const char *add_share(struct table *table, const struct queue_status *status)
{
    const struct quota_tree *tree = status->kueue->tree;
    bool has_share = tree->config.fair_strategies && !status->local && status->quota->parent;
    struct share share = has_share ? dominant_share(tree, status->quota) : (struct share){ 0 };
    const char *text = !has_share            ? ""
                       : status->running < 0 ? "?"
                                             : share_text(table->arena, share);

    table_number(table, has_share && status->running >= 0 ? share_rounded(share) : -1);
    table_show(table, ROLE_TEXT, "%s", text);
    table_json(table, has_share ? json_real(share.weight) : json_null());
    if (has_share)
        table_show(table, ROLE_MUTED, "%g", share.weight);
    return text;
}

struct queue_status add_queue_row(struct table *table, struct kueue *kueue,
                                  struct owner_index *owners, const struct object *object,
                                  int depth)
{
    struct arena *arena = table->arena;
    struct queue_status status = status_of(kueue, owners, object);
    bool is_default = project_default_queue(kueue->cluster, object->id.namespace) == object;
    struct row *row = table_row(table, object->id);
    const char *share;

    row->operands.items[0] = typed_operand(arena, object->id);
    row->open = arena_printf(arena, "workload list --queue %s %s%s",
                             word_quote(arena, object->id.name), status.local ? "-n " : "-A",
                             status.local ? word_quote(arena, object->id.namespace) : "");
    if (object_is(object, KIND_COHORT))
        row->open = arena_printf(arena, "queue show %s", word_quote(arena, row->operands.items[0]));
    table_optional(table, ROLE_TEXT, object->id.name);
    table_show(table, status.local ? ROLE_TEXT : ROLE_ACCENT, "%*s%s%s%s", 2 * depth, "",
               target_path(arena, object->id), is_default ? "*" : "",
               object_is(object, KIND_COHORT) ? " (cohort)" : "");
    table_text(table, ROLE_MUTED, "%s", object->id.kind->name);
    table_text(table, ROLE_MUTED, "%s",
               status.local ? doc_text(object->doc, "spec.clusterQueue")
                            : queue_parent(object->doc));
    add_headline(table, &status);
    share = add_share(table, &status);
    table_number(table, status.running);
    table_number(table, status.waiting);
    table_note(table, &status.findings,
               status.findings.list.count > 0
                   ? arena_printf(arena, "%s %s ",
                                  status.findings.list.items->cause == CAUSE_QUEUE_BYPASSED
                                      ? "Project"
                                      : object->id.kind->name,
                                  target_path(arena, status.findings.list.items->target))
                   : "");
    table_text(table, ROLE_TEXT, "%s", share);
    table_optional(table, ROLE_TEXT, object->id.namespace);
    table_optional(table, ROLE_TEXT, doc_text(object->doc, "spec.clusterQueue"));
    table_optional(table, ROLE_TEXT, queue_parent(object->doc));
    table_flag(table, is_default);
    table_json(table, quotas_json(&status));
    return status;
}

const struct object *quota_node_object(const struct quota_tree *tree, const struct quota_node *node)
{
    json_t *doc;
    struct object *stand_in;

    if (node->object)
        return node->object;
    doc = arena_json(tree->arena, json_pack("{ss s{so}}", "kind", "Cohort", "metadata", "name",
                                            doc_string(node->name)));
    cluster_put(cluster_fork(tree->arena, &(struct cluster){ 0 }),
                stand_in = object_new(kind_get(KIND_COHORT), doc, true));
    return stand_in;
}

struct listing {
    struct table *table;
    struct kueue *kueue;
    struct owner_index *owners;
    object_list *locals; /* by the position of their ClusterQueue, and then those without one */
};

static void add_locals(const struct listing *listing, size_t position, int depth)
{
    vec_each(local, &listing->locals[position])
        add_queue_row(listing->table, listing->kueue, listing->owners, *local, depth);
}

static void add_tree(const struct listing *listing, const struct quota_node *node, int depth)
{
    const struct object *object = quota_node_object(listing->kueue->tree, node);

    add_queue_row(listing->table, listing->kueue, listing->owners, object, depth);
    if (object_is(object, KIND_CLUSTER_QUEUE))
        add_locals(listing, node->position, depth + 1);
    vec_each(child, &node->children)
        add_tree(listing, *child, depth + 1);
}

bool list_queues(const struct call *call, struct report *report, struct error *err)
{
    struct kueue *kueue = kueue_new(call->arena, call->cluster);
    const struct quota_tree *tree = kueue->tree;
    struct listing listing = {
        report_table(report, queue_columns, "There are no queues. `queue create` makes one."),
        kueue, owner_index_new(call->arena, call->cluster),
        arena_alloc(call->arena, tree->queues.count + 1, sizeof(object_list))
    };
    bool as_tree = values_switch(&call->values, "tree", false);

    cluster_each(local, call->cluster, KIND_LOCAL_QUEUE) {
        const struct quota_node *above =
            quota_tree_queue(tree, doc_text(local->doc, "spec.clusterQueue"));

        if (call_covers(call, local->id.namespace))
            vec_push(call->arena, &listing.locals[above ? above->position : tree->queues.count],
                     local);
    }
    vec_each(cohort, &tree->cohorts)
        if (as_tree && !(*cohort)->parent)
            add_tree(&listing, *cohort, 0);
    vec_each(queue, &tree->queues)
        if (!as_tree || !(*queue)->parent)
            add_tree(&listing, *queue, 0);
    add_locals(&listing, tree->queues.count, 1);
    report_unknown(report, call->cluster, KINDS_QUOTA);
    return cluster_require_any(call->cluster, KINDS_QUEUE, err);
}
