/* The cheapest node for a job, without asking every node again for every job. */
#include "core/sim/pooling/pool.h"

/* A shape with few jobs is not worth an index, and each index takes memory for every node. */
enum { FEWEST_INDEXED_JOBS = 8, MOST_INDEXED_SHAPES = 512 };

struct node_cost {
    int64_t cost;
    size_t node;
};

/* A tournament: the second half holds the nodes, and each entry before it the better of two. */
struct cost_index {
    struct node_cost *entries;
    uint64_t changes; /* of the pool, when it was last brought up to date */
};

static struct node_cost cheaper(struct node_cost a, struct node_cost b)
{
    return b.cost < a.cost || (b.cost == a.cost && b.node < a.node) ? b : a;
}

static void fill_index(const struct pool_state *pool, struct cost_index *index,
                       const struct trace_job *job, enum criterion criterion)
{
    size_t count = pool->nodes.count;
    struct node_cost *entries = index->entries =
        arena_alloc(pool->arena, 2 * count, sizeof(*entries));

    for (size_t i = 0; i < count; i++)
        entries[count + i] =
            (struct node_cost){ pool_cost(pool, &pool->nodes.items[i], job, criterion), i };
    for (size_t at = count; at-- > 1;)
        entries[at] = cheaper(entries[2 * at], entries[2 * at + 1]);
}

static void update_entry(struct node_cost *entries, size_t at, struct node_cost entry)
{
    while (entries[at].cost != entry.cost || entries[at].node != entry.node) {
        entries[at] = entry;
        if (at == 1)
            return;
        entry = cheaper(entry, entries[at ^ 1]);
        at /= 2;
    }
}

static struct node_cost look_up(struct pool_state *pool, const struct trace_job *job,
                                enum criterion criterion)
{
    struct cost_index *index;

    if (!pool->indexes)
        pool->indexes =
            arena_alloc(pool->arena, (size_t)MOST_INDEXED_SHAPES * CRITERION_COUNT, sizeof(*index));
    index = &pool->indexes[job->shape * CRITERION_COUNT + criterion];
    if (!index->entries) {
        fill_index(pool, index, job, criterion);
        index->changes = pool->changes;
    }
    for (const struct pool_node *node = pool->last_changed; node && node->changed > index->changes;
         node = node->earlier) {
        size_t at = (size_t)(node - pool->nodes.items);

        update_entry(index->entries, pool->nodes.count + at,
                     (struct node_cost){ pool_cost(pool, node, job, criterion), at });
    }
    index->changes = pool->changes;
    return index->entries[1];
}

struct pool_node *cheapest_node(struct pool_state *pool, const struct trace_job *job,
                                enum criterion criterion)
{
    struct node_cost best = { NO_FIT };

    if (pool->nodes.count > 0 && job->shape < MOST_INDEXED_SHAPES &&
        pool->trace->shapes.items[job->shape].jobs >= FEWEST_INDEXED_JOBS)
        best = look_up(pool, job, criterion);
    else
        for (size_t i = 0; i < pool->nodes.count; i++)
            best = cheaper(best, (struct node_cost){
                                     pool_cost(pool, &pool->nodes.items[i], job, criterion), i });
    return best.cost == NO_FIT ? NULL : &pool->nodes.items[best.node];
}
