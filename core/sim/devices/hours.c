#include "core/sim/devices/hours.h"

#include "core/model/gpu/mig.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/model/owners.h"
#include "core/model/workloads/workload_kind.h"
#include "core/sim/devices/holders.h"

#include <math.h>

#define HOUR_MS 3.6e6

/* One pod by each source that knows it, in hours of a whole card. */
struct account {
    struct pod_name pod;
    const char *model;
    double observed, busy; /* by the exporter */
    double share;          /* of a card, that each of its devices is by the exporter; or 0 */
    double allocated;      /* by kube-state-metrics */
    double running;        /* by the cluster, if the pod is still there */
    bool is_shared;
};

struct accounting {
    struct arena *arena;
    const struct cluster *cluster;
    const struct gpu_hours *hours;
    MAP(struct account) accounts;
    const node_devices_list *by_node; /* once DRA devices have needed it */
};

static struct account *account_of(struct accounting *accounting, struct pod_name pod)
{
    struct account *account =
        map_put(accounting->arena, &accounting->accounts,
                arena_printf(accounting->arena, "%s/%s", pod.namespace, pod.name));

    account->pod = pod;
    return account;
}

/* The card's name, whether by a node's label or by an exporter, which writes spaces. */
static const char *card_model(struct arena *arena, const char *product, const char *identifier)
{
    static const char *const suffixes[] = { "-MIG-", "-SHARED" };
    char *name = arena_strdup(arena, product);

    for (char *at = name; (at = strpbrk(at, " _"));)
        *at = '-';
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (strstr(name, suffixes[i]))
            *strstr(name, suffixes[i]) = '\0';
    return *name ? accelerator_model(arena, "", name) : accelerator_title(arena, identifier);
}

static const struct node *node_named(const struct accounting *accounting, const char *name)
{
    return as_node(cluster_find(accounting->cluster, KIND_NODE, "", name));
}

/* The node may be NULL. A DRA driver names the product in its slices, and not in labels. */
static const char *product_on(struct accounting *accounting, const struct node *node,
                              const char *identifier)
{
    const struct cluster *cluster = accounting->cluster;
    const struct node_devices *devices;

    if (!node || is_extended(identifier) || cluster_count(cluster, KIND_RESOURCE_SLICE) == 0)
        return node ? accelerator_product(node, identifier) : "";
    if (!accounting->by_node)
        accounting->by_node =
            inventory_by_node(accounting->arena, cluster, cluster_span(cluster, KIND_NODE));
    devices = devices_named(
        &accounting->by_node[cluster_position(cluster, KIND_NODE, "", node_name(node))],
        identifier);
    return devices ? devices->product : "";
}

static void add_observed(struct accounting *accounting, const struct pod_hours *hours)
{
    const struct node *node = node_named(accounting, hours->host);
    const struct object *pod =
        cluster_find(accounting->cluster, KIND_POD, hours->pod.namespace, hours->pod.name);
    resource_list offers =
        node ? accelerators_among(accounting->arena, &node->allocatable) : (resource_list){ 0 };
    const char *identifier = offers.count ? offers.items->name : hours->resource;
    int64_t replicas = offers.count == 1 ? accelerator_replicas(node, identifier) : 1;
    struct account *account;

    /* An exporter of another name, which is given the GPUs that nobody holds. */
    if (pod && pod_is_daemon_or_static(as_pod(pod)) &&
        pod_accelerators(accounting->arena, accounting->cluster, as_pod(pod)).count == 0)
        return;
    account = account_of(accounting, hours->pod);
    account->share = mig_share(hours->profile, hours->model) / (double)replicas;
    account->is_shared |= replicas > 1;
    account->observed += hours->observed * account->share;
    account->busy += hours->busy * account->share;
    account->model =
        card_model(accounting->arena,
                   text_or(product_on(accounting, node, identifier), hours->model), identifier);
}

/* What one unit of a resource is of a card. */
static double share_of(struct accounting *accounting, struct account *account,
                       const struct node *node, const char *identifier)
{
    const char *product = product_on(accounting, node, identifier);
    double share = accelerator_card_share(node, identifier);
    int64_t replicas = node ? accelerator_replicas(node, identifier) : 1;

    account->is_shared |= replicas > 1 || ends_with(identifier, "shared");
    account->model = text_or(account->model, card_model(accounting->arena, product, identifier));
    /* Only the exporter knows the slices of a node that has been changed since. */
    return share == 1 && account->share > 0 ? account->share : share;
}

/* kube-state-metrics writes nvidia.com/mig-1g.10gb as nvidia_com_mig_1g_10gb. */
static const char *identifier_of(struct arena *arena, const char *resource)
{
    char *name = arena_strdup(arena, resource), *at = name;

    for (size_t i = 0; (at = strchr(at, '_')); i++, at++) {
        if (i == 1)
            *at = '/';
        else if (i == 2 && strstr(name, "/mig_"))
            *at = '-';
        else if (i == 0 || starts_with(name, "nvidia"))
            *at = '.';
    }
    return name;
}

static void add_allocated(struct accounting *accounting, const struct pod_hours *hours)
{
    struct account *account = account_of(accounting, hours->pod);

    account->allocated +=
        hours->allocated * share_of(accounting, account, node_named(accounting, hours->node),
                                    identifier_of(accounting->arena, hours->resource));
}

static void add_running(struct accounting *accounting, const struct hold *hold)
{
    const struct gpu_hours *hours = accounting->hours;
    timestamp_ms start = max_int64(pod_started(hold->pod), hours->first);
    struct target id = hold->pod->object.id;
    struct account *account;

    if (!hours->first || !pod_started(hold->pod) || start >= hours->until)
        return;
    account = account_of(accounting, (struct pod_name){ id.namespace, id.name });
    account->running += (double)(hours->until - start) / HOUR_MS * (double)hold->amount *
                        share_of(accounting, account, node_named(accounting, hold->pod->node_name),
                                 hold->identifier);
}

/* As controllers add them: an ordinal, or five characters without vowels, or a hash. */
static bool is_generated(const char *word)
{
    size_t length = strlen(word);

    return strspn(word, DECIMAL_DIGITS) == length ||
           (length >= 5 && length <= 10 && strspn(word, "bcdfghjklmnpqrstvwxz2456789") == length);
}

/* The workload whose name, with generated words after it, makes this name; or NULL. */
static const struct object *workload_by_name(const struct accounting *accounting,
                                             struct pod_name pod)
{
    char *name = arena_strdup(accounting->arena, pod.name);

    for (char *dash; (dash = strrchr(name, '-')) && is_generated(dash + 1);) {
        *dash = '\0';
        for (kind_set rest = KINDS_WITH_PODS & ~KIND_BIT(KIND_POD); rest; rest &= rest - 1) {
            const struct object *found =
                cluster_find(accounting->cluster, kind_first(rest), pod.namespace, name);

            if (found)
                return found;
        }
    }
    return NULL;
}

static struct pod_owner workload_of(const struct accounting *accounting,
                                    const struct account *account)
{
    const struct pod_owner *seen =
        map_get(&accounting->hours->owners, map_key(&accounting->accounts, account));
    const struct object *object =
        cluster_find(accounting->cluster, KIND_POD, account->pod.namespace, account->pod.name);
    bool has_owner = seen && *seen->name && !streq(seen->name, "<none>");

    if (!object && has_owner)
        object = owner_resolve(
            accounting->cluster, account->pod.namespace,
            &(struct owner){
                .api_version = "", .kind = seen->kind, .name = seen->name, .uid = "" });
    if (!object && !seen)
        object = workload_by_name(accounting, account->pod);
    if (object)
        object = top_owner(accounting->cluster, object);
    if (object && *object->owner.kind)
        return (struct pod_owner){ object->owner.kind, object->owner.name };
    if (object)
        return (struct pod_owner){ object->id.kind->name, object->id.name };
    return has_owner ? *seen : (struct pod_owner){ "Pod", account->pod.name };
}

static struct hours_total group_of(const struct accounting *accounting,
                                   const struct account *account, enum hours_grouping grouping)
{
    struct pod_owner workload;

    if (grouping != HOURS_BY_WORKLOAD)
        return (struct hours_total){ grouping == HOURS_BY_MODEL ? account->model
                                                                : account->pod.namespace,
                                     "", "" };
    workload = workload_of(accounting, account);
    return (struct hours_total){ workload.name, account->pod.namespace, workload.kind };
}

/* The exporter gives a shared card to one of its pods, so those are counted by what they asked for.
 */
static double held_by(const struct account *account)
{
    if (account->is_shared && account->allocated > 0)
        return account->allocated;
    return fmax(account->observed, account->is_shared ? account->running : account->allocated);
}

static int largest_first(const void *left, const void *right)
{
    const struct hours_total *a = left, *b = right;
    int order = (fmax(a->held, 0) < fmax(b->held, 0)) - (fmax(a->held, 0) > fmax(b->held, 0));

    order = order ? order : strcmp(a->namespace, b->namespace);
    return order ? order : strcmp(a->name, b->name);
}

static void fill_accounts(struct accounting *accounting)
{
    hold_list holds = inventory_holds(accounting->arena, accounting->cluster);

    vec_each(pod, &accounting->hours->pods)
        if (pod->observed > 0)
            add_observed(accounting, pod);
    vec_each(pod, &accounting->hours->pods)
        if (pod->allocated > 0)
            add_allocated(accounting, pod);
    vec_each(hold, &holds)
        add_running(accounting, hold);
}

struct group_sum {
    struct hours_total total;
    double observed, known; /* the hours that were measured, of all that any source knows of */
};

struct hours_totals add_up_hours(struct arena *arena, const struct cluster *cluster,
                                 const struct gpu_hours *hours, enum hours_grouping grouping,
                                 const char *namespace)
{
    struct accounting accounting = { arena, cluster, hours };
    struct hours_totals totals = { 0 };
    MAP(struct group_sum) sums = { 0 };

    fill_accounts(&accounting);
    vec_each(account, &accounting.accounts) {
        struct hours_total group = group_of(&accounting, account, grouping);
        struct group_sum *sum;

        if (namespace && !streq(account->pod.namespace, namespace))
            continue;
        sum = map_put(arena, &sums,
                      arena_printf(arena, "%s %s %s", group.namespace, group.kind, group.name));
        group.held = sum->total.held + held_by(account);
        group.busy = sum->total.busy + fmin(account->busy, held_by(account));
        sum->total = group;
        sum->observed += fmin(account->observed, held_by(account));
        sum->known += fmax(held_by(account), account->allocated > 0 ? 0 : account->running);
        totals.lacks_sharers |= account->is_shared && account->allocated == 0;
    }
    vec_each(sum, &sums) {
        sum->total.coverage = sum->known > 0 ? sum->observed / sum->known * hours->covered : 0;
        totals.missing += sum->known - sum->total.held;
        sum->total.held = sum->total.held > 0 ? sum->total.held : NAN;
        sum->total.busy = sum->observed > 0 ? sum->total.busy : NAN;
        vec_push(arena, &totals.groups, sum->total);
    }
    vec_sort(&totals.groups, largest_first);
    return totals;
}
