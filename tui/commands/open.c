#include "tui/commands/open.h"

#include "core/base/words.h"
#include "core/model/dashboard/profile.h"
#include "core/model/workloads/workload_kind.h"
#include "tui/cli/operand.h"

#define KINDS_NODE KIND_BIT(KIND_NODE)

struct command_for_kinds {
    kind_set kinds;
    const char *command;
    bool typed; /* it takes KIND/NAME */
};

static const char *line_for(struct arena *arena, const struct command_for_kinds *use,
                            struct target target)
{
    return arena_printf(
        arena, "%s %s", use->command,
        word_quote(arena, use->typed ? typed_operand(arena, target) : target_path(arena, target)));
}

const char *tree_command(struct arena *arena, struct target target)
{
    return line_for(arena, &(struct command_for_kinds){ 0, "trouble show", true }, target);
}

const char *open_command(struct arena *arena, struct target target)
{
    static const struct command_for_kinds openers[] = {
        { KINDS_NODE, "pod list -A --node" },
        { KIND_BIT(KIND_NAMESPACE), "get all -n" },
        { KIND_BIT(KIND_POD), "pod show" },
        { KINDS_WORKLOAD, "trouble show", true },
        { KINDS_PROFILE, "profile show" },
        { KIND_BIT(KIND_IMAGE_STREAM), "image show" },
        { KIND_BIT(KIND_LOCAL_QUEUE) | KIND_BIT(KIND_CLUSTER_QUEUE) | KIND_BIT(KIND_COHORT),
          "queue show", true },
        { KINDS_ALL, "describe", true },
    };
    const struct command_for_kinds *opener = openers;

    while (!kind_among(target.kind, opener->kinds))
        opener++;
    return line_for(arena, opener, target);
}

/* Each of these leads to a review that simulates it, and says so if it would not help. */
static const struct {
    enum cause cause;
    struct command_for_kinds use;
} further_fixes[] = {
    { CAUSE_GPUS_EXHAUSTED, { KINDS_WORKLOAD, "unblock", true } },
    { CAUSE_GPUS_FRAGMENTED, { KINDS_WORKLOAD, "unblock", true } },
    { CAUSE_CPU_MEMORY_EXHAUSTED, { KINDS_WORKLOAD, "unblock", true } },
    { CAUSE_DEADLOCK, { KINDS_WORKLOAD, "unblock", true } },
    { CAUSE_PLACEMENT_RULE, { KINDS_WORKLOAD, "unblock", true } },
    { CAUSE_UNTOLERATED_TAINT, { KINDS_WORKLOAD, "unblock", true } },
    { CAUSE_RESOURCE_QUOTA, { KINDS_WORKLOAD, "unblock", true } },
    { CAUSE_QUEUE_QUOTA, { KINDS_WORKLOAD, "unblock", true } },
    { CAUSE_QUEUE_MISSING, { KINDS_WORKLOAD, "unblock", true } },
    { CAUSE_QUEUE_INACTIVE, { KINDS_WORKLOAD, "unblock", true } },
    { CAUSE_GPU_FAULT, { KINDS_NODE, "node drain" } },
    { CAUSE_NODE_CORDONED, { KINDS_NODE, "node uncordon" } },
};

static void offer(struct arena *arena, fix_list *fixes, const char *line, const char *reason)
{
    vec_each(fix, fixes)
        if (streq(fix->line, line))
            return;
    *vec_add(arena, fixes) =
        (struct fix_offer){ arena_strdup(arena, line), arena_strdup(arena, reason) };
}

/* A cordon that is more than a note is a repair, and stays. */
static bool goes_with(const struct finding *finding, enum cause cause)
{
    return finding->cause == cause &&
           (finding->severity == SEVERITY_NOTE) == (cause == CAUSE_NODE_CORDONED);
}

void add_fixes(struct arena *arena, const struct findings *findings, struct target subject,
               fix_list *fixes)
{
    vec_each(finding, &findings->list) {
        struct target target = kind_among(subject.kind, KINDS_WORKLOAD) ? subject : finding->target;

        if (finding->fix)
            offer(arena, fixes, finding->fix, finding->summary);
        if (finding->fix && starts_with(finding->fix, "unblock "))
            continue;
        for (size_t i = 0; i < COUNT_OF(further_fixes); i++)
            if (goes_with(finding, further_fixes[i].cause) &&
                kind_among(target.kind, further_fixes[i].use.kinds))
                offer(arena, fixes, line_for(arena, &further_fixes[i].use, target),
                      finding->summary);
    }
}
