#include "core/whatif/seats.h"

#include "core/base/numbers.h"
#include "core/base/quantity.h"
#include "core/model/gpu/health.h"
#include "core/sim/devices/inventory.h"
#include "core/sim/scheduler/shape.h"

#define MIB (INT64_C(1) << 20)

/* What counts most comes first. */
enum { COST_STRANDED, COST_PODS, COST_CARDS, COST_NODES, COST_PARTS };

struct cost {
    int64_t parts[COST_PARTS];
};

struct candidate_node {
    const struct sim_node *host;
    struct node_cards cards;
    int64_t pods, stranded; /* that hold its GPUs, and those that could not run elsewhere */
};

/* What one setting makes of one node. */
struct offer {
    const struct candidate_node *node;
    struct node_change change;
    int64_t seats, memory;
    struct cost cost;
};

typedef VEC(struct offer) offer_list;

struct selection {
    struct share_request request;
    offer_list offers;
    int64_t seats;
    struct cost cost;
};

struct seat_search {
    struct gpu_operator *op;
    struct arena *arena;
    struct seat_request wanted;
    VEC(struct candidate_node) nodes;
    struct selection best; /* without offers until one serves them all */
    int64_t most_seats;    /* of any setting, on all nodes */
    const char *refusal;   /* the first */
};

static struct cost cost_sum(struct cost a, struct cost b)
{
    for (size_t i = 0; i < COST_PARTS; i++)
        a.parts[i] += b.parts[i];
    return a;
}

static bool is_cheaper(struct cost a, struct cost b)
{
    for (size_t i = 0; i < COST_PARTS; i++)
        if (a.parts[i] != b.parts[i])
            return a.parts[i] < b.parts[i];
    return false;
}

/* How many nodes have room for one more pod of a shape, and one of them. */
struct shape_room {
    size_t nodes;
    const struct sim_node *example;
};

typedef MAP(struct shape_room) room_by_shape;

static bool can_move(struct arena *arena, const struct sim *sim, room_by_shape *known,
                     const struct sim_node *host, const struct pod *pod)
{
    const char *shape = pod_room_shape(arena, sim, pod);
    struct shape_room *room = map_get(known, shape);

    if (!*pod->object.owner.kind || pod_is_daemon_or_static(pod))
        return false;
    if (!room) {
        room = map_put(arena, known, shape);
        for (size_t i = 0; i < sim->nodes.count && room->nodes < 2; i++)
            if (sim_fits_on(sim, pod, &sim->nodes.items[i]))
                *room = (struct shape_room){ room->nodes + 1, &sim->nodes.items[i] };
    }
    return room->nodes > (room->example == host);
}

static void find_candidates(struct seat_search *search)
{
    const struct sim *sim = sim_new(search->arena, search->op->cluster);
    room_by_shape known = { 0 };

    vec_each(host, &sim->nodes) {
        struct candidate_node *node;

        if (nvidia_devices(search->arena, host->node).count == 0 || !node_in_service(host->node) ||
            node_reports_gpu_fault(host->node) || node_device_operation(host->node).title)
            continue;
        node = vec_add(search->arena, &search->nodes);
        *node =
            (struct candidate_node){ host, node_cards_of(search->arena, search->op, host->node) };
        vec_each(pod, &host->pods) {
            if (!pod_holds_nvidia_devices(*pod))
                continue;
            node->pods++;
            node->stranded += !can_move(search->arena, sim, &known, host, *pod);
        }
    }
}

/* Of one device that the node would offer under that name; 0 if that is not known. */
static int64_t device_memory(struct arena *arena, const struct node_prediction *prediction,
                             const char *resource)
{
    const char *label = arena_printf(arena, "%s.memory", unshared_name(arena, resource));
    int64_t mebibytes = 0;

    parse_integer(labels_value(&prediction->labels, label), &mebibytes);
    return quantity_times(mebibytes, MIB) / max_int64(prediction->replicas, 1);
}

static bool is_seat(const struct seat_search *search, const struct node_prediction *prediction,
                    const char *resource)
{
    bool is_whole =
        streq(resource, NVIDIA_GPU) && prediction->geometry.whole && !prediction->method;

    return !is_whole && device_memory(search->arena, prediction, resource) >= search->wanted.memory;
}

static int64_t whole_cards(const struct node *node, const struct geometry *geometry)
{
    struct device_units units = { 0 };

    units_add(&units, node, NVIDIA_GPU, resources_get(&node->allocatable, NVIDIA_GPU));
    return min_int64(units.whole, geometry->whole);
}

static bool make_offer(struct seat_search *search, const struct candidate_node *node,
                       const struct share_request *request, struct offer *offer)
{
    struct share_result trial = { search->op };
    const struct node_prediction *prediction = &offer->change.prediction;
    int64_t leaving;
    struct error why;

    if (!whatif_share(&trial, node->host->node, request, &why)) {
        search->refusal =
            search->refusal ? search->refusal : arena_strdup(search->arena, why.message);
        return false;
    }
    *offer = (struct offer){ node, *trial.changes.items, .memory = INT64_MAX };
    /* Replicas that the node keeps would take away what MIG is chosen for. */
    if (!prediction_is_exact(prediction) || (request->method == SHARE_MIG && prediction->method))
        return false;
    vec_each(resource, &prediction->resources) {
        if (!is_seat(search, prediction, resource->name))
            continue;
        /* A pod that holds that resource now keeps it, or may come back to it. */
        offer->seats += max_int64(resource->amount - sim_used(node->host, resource->name), 0);
        offer->memory =
            min_int64(offer->memory, device_memory(search->arena, prediction, resource->name));
    }
    leaving = offer->change.needs_idle_gpus ? node->pods : 0;
    offer->seats = min_int64(offer->seats, sim_free(node->host, "pods") + leaving);
    offer->cost = (struct cost){ {
        [COST_STRANDED] = leaving ? node->stranded : 0,
        [COST_PODS] = leaving,
        [COST_CARDS] = max_int64(whole_cards(node->host->node, &node->cards.geometry) -
                                     (prediction->method ? 0 : prediction->geometry.whole),
                                 0),
        [COST_NODES] = offer->change.moves_layout || offer->change.moves_key,
    } };
    return offer->seats > 0;
}

/* The cheapest of the offers that together have the seats, which all of them together must have. */
static offer_list cheapest(struct arena *arena, const offer_list *offers, size_t seats)
{
    struct arena scratch = { 0 };
    struct cost *least = arena_alloc(&scratch, seats + 1, sizeof(*least));
    bool *taken = arena_alloc(&scratch, offers->count, seats + 1);
    offer_list chosen = { 0 };
    size_t reached = 0;

    for (size_t i = 0; i < offers->count; i++) {
        size_t own = min_size((size_t)offers->items[i].seats, seats);

        for (size_t n = min_size(reached + own, seats); n > 0; n--) {
            struct cost with = cost_sum(least[n - min_size(own, n)], offers->items[i].cost);

            if ((taken[i * (seats + 1) + n] = n > reached || is_cheaper(with, least[n])))
                least[n] = with;
        }
        reached = min_size(reached + own, seats);
    }
    for (size_t i = offers->count, n = seats; i-- > 0;) {
        if (!taken[i * (seats + 1) + n])
            continue;
        vec_push(arena, &chosen, offers->items[i]);
        n -= min_size((size_t)offers->items[i].seats, n);
    }
    arena_release(&scratch);
    return chosen;
}

/* Makes it the best if it serves them all, and costs less or, with `or_equal`, no more. */
static bool consider(struct seat_search *search, struct selection selection, bool or_equal)
{
    vec_each(offer, &selection.offers) {
        selection.seats += offer->seats;
        selection.cost = cost_sum(selection.cost, offer->cost);
    }
    if (selection.seats < search->wanted.count ||
        (search->best.offers.count > 0 && !is_cheaper(selection.cost, search->best.cost) &&
         !(or_equal && !is_cheaper(search->best.cost, selection.cost))))
        return false;
    search->best = selection;
    return true;
}

static void try_setting(struct seat_search *search, struct share_request request)
{
    offer_list offers = { 0 };
    int64_t seats = 0;

    vec_each(node, &search->nodes) {
        struct offer offer;

        if ((request.method == SHARE_MIG ? node->cards.mig_capable
                                         : node->cards.geometry.slices.count == 0) &&
            make_offer(search, node, &request, &offer)) {
            vec_push(search->arena, &offers, offer);
            seats += offer.seats;
        }
    }
    search->most_seats = max_int64(search->most_seats, seats);
    if (seats >= search->wanted.count)
        consider(search,
                 (struct selection){
                     request, cheapest(search->arena, &offers, (size_t)search->wanted.count) },
                 false);
}

/* The same nodes with another setting. */
static bool try_instead(struct seat_search *search, struct share_request request, bool or_equal)
{
    struct selection selection = { request };

    vec_each(old, &search->best.offers)
        if (!make_offer(search, old->node, &request, vec_add(search->arena, &selection.offers)))
            return false;
    return consider(search, selection, or_equal);
}

static void search_layouts(struct seat_search *search)
{
    struct arena *arena = search->arena;
    struct string_set settings = { 0 };
    struct share_request request;
    struct layouts custom;
    struct error ignored;
    string_list names = { 0 };

    vec_each(node, &search->nodes) {
        const struct mig_card *card = node->cards.card;

        for (size_t i = 0; card && card->profiles[i].name; i++) {
            struct resource part = { card->profiles[i].name,
                                     mig_most(card, card->profiles[i].name) };

            if (part.amount > 1 &&
                mig_usable_memory(card, part.name) * MIB >= search->wanted.memory)
                set_add(arena, &settings, mig_mix_text(arena, &(mig_mix){ &part, 1 }));
        }
    }
    if (*search->op->custom_layouts && operator_layouts(search->op, "", NULL, &custom, &ignored))
        names = doc_keys(arena, custom.by_name);
    vec_each(name, &names)
        set_add(arena, &settings, *name);
    vec_each(layout, &settings.keys)
        try_setting(search, (struct share_request){ SHARE_MIG, *layout });
    /* To split only some cards takes a new layout, and a first one restarts every MIG manager. */
    request = search->best.request;
    for (request.cards = 1;
         search->best.offers.count > 0 && names.count > 0 && mig_is_mix(request.layout) &&
         request.cards < search->best.offers.items->node->cards.count;
         request.cards++)
        if (try_instead(search, request, false))
            break;
}

/* They are renamed, since under the old name every quota and profile would take them for cards. */
static void search_replicas(struct seat_search *search, enum share_method method)
{
    struct share_request request = { method, .rename = true };
    bool tried[MOST_MPS_REPLICAS + 1] = { 0 };

    vec_each(node, &search->nodes) {
        request.replicas = min_int64(
            quantity_times(node->cards.memory, MIB) / search->wanted.memory, MOST_MPS_REPLICAS);
        if (request.replicas < LEAST_REPLICAS || tried[request.replicas])
            continue;
        tried[request.replicas] = true;
        try_setting(search, request);
    }
    /* Fewer leave more to each user. */
    for (request.replicas = LEAST_REPLICAS; request.replicas < search->best.request.replicas;
         request.replicas++)
        try_instead(search, request, true);
}

static const char *obstacle_of(const struct seat_search *search, enum share_method method)
{
    const char *memory = quantity_round_bytes(search->arena, search->wanted.memory);
    bool capable = false;

    vec_each(node, &search->nodes)
        capable |= node->cards.mig_capable;
    if (search->most_seats > 0)
        return arena_printf(search->arena, "all nodes in service together would serve only %lld",
                            (long long)search->most_seats);
    if (search->nodes.count == 0)
        return "no healthy node in service offers NVIDIA GPUs";
    if (method == SHARE_MIG && !capable)
        return "no node in service can do MIG";
    return text_or(search->refusal,
                   arena_printf(search->arena,
                                "no card is known to have the memory for two users of %s", memory));
}

/* A profile called 10gb has less than 10Gi. */
static void find_near_miss(const struct seat_search *search, struct seat_option *option)
{
    const struct mig_card *card = search->best.offers.items->node->cards.card;

    for (size_t i = 0; card && card->profiles[i].name && !option->near_miss; i++) {
        const char *name = card->profiles[i].name;

        option->near_miss_memory = mig_usable_memory(card, name) * MIB;
        if (option->near_miss_memory < search->wanted.memory &&
            mig_memory(name) / 1000000000 * 1024 * MIB >= search->wanted.memory)
            option->near_miss = name;
    }
}

struct seat_option whatif_seats(struct gpu_operator *op, enum share_method method,
                                struct seat_request request)
{
    struct seat_search search = { op, op->arena, request };
    struct seat_option option = { { method }, .memory = INT64_MAX };
    const struct selection *best = &search.best;
    const char *name;

    find_candidates(&search);
    if (method == SHARE_MIG)
        search_layouts(&search);
    else
        search_replicas(&search, method);
    if (best->offers.count == 0) {
        option.obstacle = obstacle_of(&search, method);
        return option;
    }
    option.request = best->request;
    option.seats = best->seats;
    option.pods = best->cost.parts[COST_PODS];
    option.cards = best->cost.parts[COST_CARDS];
    option.changes = best->cost.parts[COST_NODES] > 0;
    name = best->offers.items->change.sharing.layout;
    vec_each(offer, &best->offers) {
        vec_push(op->arena, &option.nodes, offer->change.prediction.node);
        option.memory = min_int64(option.memory, offer->memory);
        if (!streq(offer->change.sharing.layout, name))
            name = "";
        vec_each(resource, &offer->change.prediction.resources)
            if (is_seat(&search, &offer->change.prediction, resource->name))
                strings_add_once(op->arena, &option.resources, resource->name);
    }
    strings_sort(&option.nodes);
    if (method == SHARE_MIG && starts_with(name, "all-") && !option.request.cards)
        option.request.layout = name;
    if (method == SHARE_MIG)
        find_near_miss(&search, &option);
    return option;
}
