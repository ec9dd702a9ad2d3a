#include "core/sim/scheduler/shape.h"

#include "core/base/map.h"
#include "core/sim/scheduler/cycle_state.h"

/* A list starts with its length. */
static void put_count(struct buf *key, size_t count)
{
    key_add_number(key, (int64_t)count);
}

static void put_texts(struct buf *key, const string_list *texts)
{
    put_count(key, texts->count);
    vec_each(text, texts)
        key_add_text(key, *text);
}

static void put_labels(struct buf *key, const label_map *labels)
{
    put_count(key, labels->count);
    vec_each(label, labels) {
        key_add_text(key, label->key);
        key_add_text(key, label->value);
    }
}

static void put_selector(struct buf *key, const struct selector *selector)
{
    key_add_number(key, selector->nothing);
    put_count(key, selector->requirements.count);
    vec_each(requirement, &selector->requirements) {
        key_add_text(key, requirement->key);
        put_texts(key, &requirement->values);
        key_add_number(key, requirement->match);
        key_add_number(key, requirement->on_name);
    }
}

static void put_terms(struct buf *key, const pod_term_list *terms)
{
    put_count(key, terms->count);
    vec_each(term, terms) {
        put_selector(key, &term->pods);
        put_selector(key, &term->namespace_selector);
        put_texts(key, &term->namespaces);
        key_add_text(key, term->topology_key);
    }
}

/* A claim that is missing or unbound rules out every node before any other filter. */
static void put_unusable_claim(struct buf *key, const struct sim *sim, const struct pod *pod)
{
    struct arena scratch = { 0 };
    struct cycle_state state = { .arena = &scratch, .sim = sim, .pod = pod };

    volumes_prefilter(&state);
    key_add_text(key, state.unusable ? pod->object.id.namespace : "");
    key_add_text(key, state.unusable ? state.unusable->claim : "");
    arena_release(&scratch);
}

static void put_device_claims(struct buf *key, const struct sim *sim, const struct pod *pod)
{
    struct arena scratch = { 0 };
    const struct claim_needs *needs = sim_claim_needs(&scratch, sim, pod);

    put_count(key, pod->rules->device_claims.count);
    if (needs) {
        key_add_text(key, needs->missing ? pod->object.id.namespace : "");
        needs_add_to_key(key, needs);
    }
    arena_release(&scratch);
}

static void put_room(struct buf *key, const struct sim *sim, const struct pod *pod)
{
    put_count(key, pod->requests.count);
    vec_each(request, &pod->requests) {
        key_add_text(key, request->name);
        key_add_number(key, request->amount);
        key_add_number(key,
                       is_extended(request->name) && pod_largest_request(pod, request->name) > 1);
    }
    put_count(key, pod->tolerations.count);
    vec_each(toleration, &pod->tolerations) {
        key_add_text(key, toleration->key);
        key_add_text(key, toleration->value);
        key_add_number(key, toleration->match);
        key_add_number(key, toleration->effect);
        key_add_number(key, toleration->expires);
        key_add_number(key, toleration->seconds);
    }
    put_labels(key, &pod->node_selector);
    put_count(key, pod->rules->node_affinity.count);
    vec_each(term, &pod->rules->node_affinity)
        put_selector(key, term);
    put_count(key, pod->rules->ports.count);
    vec_each(port, &pod->rules->ports) {
        key_add_text(key, port->address);
        key_add_text(key, port->protocol);
        key_add_number(key, port->number);
    }
    put_unusable_claim(key, sim, pod);
    put_device_claims(key, sim, pod);
    /* Room is kept for nominated pods from those that rank no higher, but not from themselves. */
    key_add_number(key, pod->priority);
    key_add_text(key, *pod->trouble->nominated ? pod->object.id.namespace : "");
    key_add_text(key, *pod->trouble->nominated ? pod->object.id.name : "");
}

const char *pod_room_shape(struct arena *arena, const struct sim *sim, const struct pod *pod)
{
    struct buf key = { 0 };

    put_room(&key, sim, pod);
    return buf_finish(&key, arena);
}

const char *pod_shape(struct arena *arena, const struct sim *sim, const struct pod *pod)
{
    const struct pod_rules *rules = pod->rules;
    struct buf key = { 0 };

    put_room(&key, sim, pod);
    key_add_text(&key, pod->object.id.namespace);
    put_labels(&key, &pod->object.labels);
    put_texts(&key, &rules->volume_claims);
    put_terms(&key, &rules->affinity);
    put_terms(&key, &rules->anti_affinity);
    put_count(&key, rules->spreads.count);
    vec_each(spread, &rules->spreads) {
        put_selector(&key, &spread->pods);
        key_add_text(&key, spread->topology_key);
        key_add_number(&key, spread->max_skew);
        key_add_number(&key, spread->min_domains);
        key_add_number(&key, spread->required);
        key_add_number(&key, spread->honours_affinity);
        key_add_number(&key, spread->honours_taints);
    }
    return buf_finish(&key, arena);
}

bool sim_lacks_room(const struct sim *sim, const struct pod *pod)
{
    struct arena scratch = { 0 };
    struct cycle_state *state = cycle_state_new(&scratch, sim, pod);
    bool lacks = true;

    for (size_t node = 0; lacks && node < sim->nodes.count; node++) {
        enum filter filter = run_filters(state, node, NULL);

        lacks =
            filter != FILTER_PASSED && (filter <= FILTER_RESOURCES ||
                                        (filter == FILTER_DEVICES && !needs_share(state->claims)));
    }
    arena_release(&scratch);
    return lacks;
}

bool sim_has_node_for(const struct sim *sim, const struct pod *pod)
{
    struct arena scratch = { 0 };
    struct cycle_state *state = cycle_state_new(&scratch, sim, pod);
    bool found = false;

    for (size_t node = 0; !found && node < sim->nodes.count; node++)
        found = run_filters(state, node, NULL) == FILTER_PASSED;
    found = found && !has_device_error(state);
    arena_release(&scratch);
    return found;
}
