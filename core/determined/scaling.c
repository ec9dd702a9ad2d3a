#include "core/determined/scaling.h"

enum { TICK = 5, DISCONNECT_GRACE = 600, LONGEST_RUN = 30 * 24 * 3600 };

struct agent {
    int64_t launched, connects, idle_since; /* the last is -1 while it is not idle */
    int64_t slots_used, containers;
    bool live;
};

struct container {
    size_t agent;
    int64_t slots, ends;
    const struct task *task;
};

struct state {
    struct arena *arena;
    const struct pool_shape *shape;
    task_list *tasks;
    VEC(struct task *) queue; /* the same, by submission */
    bool fair_share, spreads;
    bool contended; /* a task has waited for slots while another job held some */
    int64_t slots, idle_period, starting_period, boot_time, now;
    VEC(struct agent) agents; /* the places of terminated ones are used again */
    VEC(struct container) running;
};

static int64_t divide_up(int64_t a, int64_t b)
{
    return b > 0 ? (a + b - 1) / b : 0;
}

static bool is_connected(const struct state *state, const struct agent *agent)
{
    return agent->live && agent->connects <= state->now;
}

static bool is_waiting(const struct state *state, const struct task *task)
{
    return task->started < 0 && !task->refused && task->submitted <= state->now;
}

static bool has_usable_size(const struct state *state, const struct task *task)
{
    return task->slots > 0 && state->slots > 0 &&
           (task->slots <= state->slots || task->slots % state->slots == 0);
}

static const char *obstacle(const struct state *state, const struct task *task)
{
    if (task->refused)
        return arena_printf(state->arena,
                            "the master refuses it, since the pool has at most %lld slots",
                            (long long)state->slots * state->shape->max_agents);
    if (task->slots == 0 && state->shape->aux_containers == 0)
        return "the pool takes no tasks without slots";
    if (task->slots > 0 && !has_usable_size(state, task))
        return arena_printf(state->arena,
                            "agents have %lld slots, and a larger task needs a multiple of that",
                            (long long)state->slots);
    if (task->slots > state->slots * state->shape->max_agents)
        return "it needs more agents than the pool may have, yet it keeps launching them";
    if (state->fair_share && task->max_slots > 0 && task->slots > task->max_slots)
        return "it needs more than its job's max_slots";
    return state->boot_time > state->starting_period + DISCONNECT_GRACE
               ? "agents are terminated before they have started"
               : NULL;
}

static bool same_job(const struct task *a, const struct task *b)
{
    return a == b || (a->job && b->job && streq(a->job, b->job));
}

/* The priority scheduler does not read max_slots, though the provisioner does. */
static bool job_has_room(const struct state *state, const struct task *task)
{
    int64_t used = task->slots;

    if (!state->fair_share || task->max_slots == 0)
        return true;
    vec_each(container, &state->running)
        used += same_job(container->task, task) ? container->slots : 0;
    return used <= task->max_slots;
}

/* The master's score for an agent. On an unused one, a task without slots looks at its like. */
static double affinity(const struct state *state, const struct agent *agent, int64_t slots)
{
    bool by_slots = slots > 0 || agent->slots_used > 0;
    int64_t all = by_slots ? state->slots : state->shape->aux_containers;
    int64_t free = all - (by_slots ? agent->slots_used : agent->containers);

    return state->spreads ? (double)free / (double)all : 1 / (1 + (double)free);
}

/* The connected agent that takes this much of a task and scores highest, or NULL. */
static struct agent *best_fit(const struct state *state, int64_t slots)
{
    struct agent *best = NULL;

    vec_each(agent, &state->agents)
        if (is_connected(state, agent) && agent->slots_used + slots <= state->slots &&
            (slots > 0 || agent->containers < state->shape->aux_containers) &&
            (!best || affinity(state, agent, slots) > affinity(state, best, slots)))
            best = agent;
    return best;
}

static void place(struct state *state, struct task *task)
{
    int64_t share = min_int64(task->slots, state->slots),
            parts = max_int64(divide_up(task->slots, state->slots), 1), able = 0;

    vec_each(agent, &state->agents)
        able += is_connected(state, agent) && agent->slots_used + share <= state->slots;
    if (able < parts)
        return;
    for (struct agent *agent; parts-- > 0 && (agent = best_fit(state, share));) {
        agent->slots_used += share;
        agent->containers += share == 0;
        task->started = state->now;
        *vec_add(state->arena, &state->running) =
            (struct container){ (size_t)(agent - state->agents.items), share,
                                state->now + task->duration, task };
    }
}

static bool has_rival(const struct state *state, const struct task *task)
{
    vec_each(container, &state->running)
        if (container->slots > 0 && !same_job(container->task, task))
            return true;
    return false;
}

static void schedule(struct state *state)
{
    for (size_t i = state->running.count; i-- > 0;) {
        struct container *container = &state->running.items[i];

        if (container->ends > state->now)
            continue;
        state->agents.items[container->agent].slots_used -= container->slots;
        state->agents.items[container->agent].containers -= container->slots == 0;
        *container = state->running.items[--state->running.count];
    }
    vec_each(task, &state->queue) {
        if (!is_waiting(state, *task) || (*task)->never || !job_has_room(state, *task))
            continue;
        place(state, *task);
        if ((*task)->started < 0 && (*task)->slots > 0 && !state->contended)
            state->contended = has_rival(state, *task);
    }
}

static bool counts_as_demand(const struct state *state, const struct task *task)
{
    return is_waiting(state, task) && has_usable_size(state, task);
}

/* As much of the task as its job's max_slots leaves, after the job's earlier tasks. */
static int64_t slots_counted(const struct state *state, const struct task *task)
{
    int64_t left = task->max_slots;

    if (task->max_slots == 0)
        return task->slots;
    for (const struct task *other = task; left > 0 && other > state->tasks->items;)
        if (same_job(--other, task) && counts_as_demand(state, other))
            left -= other->slots;
    return clamp_int64(left, 0, task->slots);
}

/* Only waiting tasks count, and free slots on agents that exist are not subtracted. */
static int64_t desired_agents(const struct state *state)
{
    int64_t slots = 0, slotless = 0;

    vec_each(task, state->tasks) {
        slotless += is_waiting(state, task) && task->slots == 0;
        if (counts_as_demand(state, task))
            slots += slots_counted(state, task);
    }
    return max_int64(divide_up(slots, state->slots),
                     divide_up(slotless, state->shape->aux_containers));
}

static void launch(struct state *state, int64_t boot_time)
{
    struct agent *spare = NULL;

    vec_each(agent, &state->agents)
        if (!agent->live)
            spare = agent;
    if (!spare)
        spare = vec_add(state->arena, &state->agents);
    *spare = (struct agent){ state->now, state->now + boot_time, -1, .live = true };
}

static struct scaling_sample provision(struct state *state)
{
    struct scaling_sample sample = { state->now };
    int64_t live = 0, recent = 0, wanted;

    vec_each(agent, &state->agents)
        live += agent->live;
    vec_each(agent, &state->agents) {
        bool connected = is_connected(state, agent),
             idle = connected && agent->slots_used + agent->containers == 0;
        int64_t age = state->now - agent->launched;

        if (!idle)
            agent->idle_since = -1;
        else if (agent->idle_since < 0)
            agent->idle_since = state->now;
        recent += agent->live && !connected && age < state->starting_period;
        if ((agent->live && !connected && age > state->starting_period + DISCONNECT_GRACE) ||
            (idle && state->now - agent->idle_since > state->idle_period &&
             live - sample.terminated > state->shape->min_agents)) {
            agent->live = false;
            sample.terminated++;
        }
    }
    /* `live` still counts those that were just terminated, as it does in the master. */
    wanted = max_int64(desired_agents(state) - recent, state->shape->min_agents - live);
    sample.launched = max_int64(min_int64(wanted, state->shape->max_agents - live), 0);
    for (int64_t i = 0; i < sample.launched; i++)
        launch(state, state->boot_time);
    sample.agents = live - sample.terminated + sample.launched;
    return sample;
}

static bool has_work(const struct state *state)
{
    vec_each(task, state->tasks)
        if (task->started < 0 && (!task->never || task->submitted > state->now))
            return true;
    return state->running.count > 0;
}

/* A task that can never run keeps agents coming for ever, so two rounds of that are shown. */
static bool has_settled(const struct state *state, int64_t agents, int64_t last_work)
{
    return !has_work(state) &&
           ((agents <= state->shape->min_agents && desired_agents(state) == 0) ||
            state->now - last_work > 2 * (state->boot_time + state->idle_period + 2 * TICK));
}

static int by_submission(const void *left, const void *right)
{
    const struct task *a = *(struct task *const *)left, *b = *(struct task *const *)right;
    int order = compare_int64(a->submitted, b->submitted);

    return order ? order : compare_int64(a - b, 0);
}

static string_list not_modelled(const struct state *state)
{
    string_list notes = { 0 };

    if (state->contended && state->fair_share)
        vec_push(state->arena, &notes,
                 "fair share, which may divide the slots among the waiting jobs instead of serving "
                 "them in order");
    else if (state->contended && state->shape->preempts)
        vec_push(state->arena, &notes,
                 "preemption, by which a waiting task may displace one that was submitted later");
    if (state->shape->preemptible)
        vec_push(state->arena, &notes, "the loss of preemptible VMs");
    return notes;
}

struct scaling simulate_scaling(struct arena *arena, const struct pool_shape *shape,
                                task_list *tasks, int64_t boot_time, int64_t warm)
{
    struct state state = { arena,
                           shape,
                           tasks,
                           .fair_share = streq(shape->scheduler, "fair_share"),
                           .spreads = streq(shape->fitting_policy, "worst"),
                           .slots =
                               shape->machine.gpus > 0 ? shape->machine.gpus : shape->cpu_slots,
                           .boot_time = boot_time };
    struct scaling scaling = { 0 };

    go_duration(shape->idle_period, &state.idle_period);
    go_duration(shape->starting_period, &state.starting_period);
    vec_each(task, tasks) {
        task->started = -1;
        task->refused = shape->launch_error && task->slots > state.slots * shape->max_agents;
        task->never = obstacle(&state, task);
        vec_push(arena, &state.queue, task);
    }
    vec_sort(&state.queue, by_submission);
    for (int64_t i = 0; i < min_int64(warm, shape->max_agents); i++)
        launch(&state, 0);
    for (int64_t last_work = 0;; state.now += TICK) {
        struct scaling_sample sample;
        int64_t busy = 0;

        schedule(&state);
        sample = provision(&state);
        if (sample.launched || sample.terminated || state.now == 0)
            vec_push(arena, &scaling.samples, sample);
        scaling.peak_agents = max_int64(scaling.peak_agents, sample.agents);
        last_work = has_work(&state) ? state.now : last_work;
        if (state.now >= LONGEST_RUN || has_settled(&state, sample.agents, last_work))
            break;
        vec_each(container, &state.running)
            busy += shape->machine.gpus > 0 ? container->slots : 0;
        scaling.busy_gpu_seconds += busy * TICK;
        scaling.idle_gpu_seconds += (sample.agents * shape->machine.gpus - busy) * TICK;
    }
    scaling.end = state.now;
    scaling.cut_short = has_work(&state);
    scaling.not_modelled = not_modelled(&state);
    return scaling;
}
