/* Rules for a pod whose nodes are faulty or out of service. */
#include "core/diagnose/scheduling/unschedulable.h"

#include "core/model/gpu/vendor.h"

/* Too few for the pod still count if no other node offers any. */
static const struct resource *withheld_device(const struct unschedulable_context *context,
                                              const struct node_check *check)
{
    const struct node *node = check->node;

    vec_each(device, &context->devices) {
        int64_t lost = resources_get(&node->capacity, device->name) -
                       resources_get(&node->allocatable, device->name);
        int64_t free = sim_free(check->host, device->name);

        if (lost > 0 && free < device->amount && free + lost >= device->amount)
            return device;
        if (check->large_enough ||
            (is_accelerator(device->name) && node_has_slices(context->diagnoser, node)))
            continue;
        if (node_withholds(node, device) ||
            (node_withholds(node, &(struct resource){ device->name, 1 }) &&
             !diagnoser_is_offered(context->diagnoser, device->name)))
            return device;
    }
    return NULL;
}

const struct node_check *withholding_node(const struct unschedulable_context *context,
                                          bool despite_taints)
{
    const struct node_check *tainted = NULL;

    vec_each(check, &context->checks) {
        if (check->has_devices || !check->selected ||
            (check->taint && (!despite_taints || tainted)) || !withheld_device(context, check))
            continue;
        if (!check->taint)
            return check;
        tainted = check;
    }
    return tainted;
}

bool report_withheld(struct unschedulable_context *context, const struct node_check *check)
{
    const struct resource *device = withheld_device(context, check);
    struct finding fault =
        explain_missing_device(context->arena, context->diagnoser, check->node, device->name);
    bool passes = report_node(
        context, check,
        arena_printf(context->arena, "needs %lld %s", (long long)device->amount, device->name),
        &fault, CAUSE_DEVICE_PLUGIN_MISSING);

    if (check->taint)
        finding_evidence(context->findings, "The pod also does not tolerate its taint %s",
                         taint_text(context->arena, check->taint));
    return passes;
}

bool rule_withheld(struct unschedulable_context *context)
{
    const struct node_check *check = withholding_node(context, false);

    return check && report_withheld(context, check);
}

/* Nothing but a cordon that gives no reason keeps the pod off. */
static bool is_cordoned(const struct node_check *check)
{
    return is_possible(check) && !check->open && !check->obstacle;
}

static bool is_out_of_service(const struct node_check *check)
{
    return is_possible(check) && check->obstacle;
}

static bool is_cordoned_with_room(const struct node_check *check)
{
    return is_cordoned(check) && check->has_room;
}

static bool is_out_of_service_with_room(const struct node_check *check)
{
    return is_out_of_service(check) && check->has_room;
}

/* A node that is out of service matters if it has room, or if no other is in service. */
static const char *choose_nodes(const struct unschedulable_context *context, node_check_test **test,
                                node_check_test *with_room)
{
    bool has_room = find_check(context, with_room) != NULL;

    if (has_room || find_check(context, is_eligible))
        *test = with_room;
    return arena_printf(context->arena, "%s %s", has_room ? "would fit on" : "can use only",
                        checked_names(context, *test));
}

bool rule_out_of_service(struct unschedulable_context *context)
{
    node_check_test *test = is_out_of_service;
    const char *lead = choose_nodes(context, &test, is_out_of_service_with_room);
    const struct node_check *first = find_check(context, test);

    return first && report_node(context, first, lead, first->obstacle,
                                first->node->cordoned ? CAUSE_NODE_CORDONED : CAUSE_NODE_NOT_READY);
}

bool rule_cordon(struct unschedulable_context *context)
{
    struct taint cordon = { TAINT_UNSCHEDULABLE, "", EFFECT_NO_SCHEDULE };
    node_check_test *test = is_cordoned;
    const char *lead = choose_nodes(context, &test, is_cordoned_with_room), *rest;
    const struct node_check *first = find_check(context, test);
    struct string_set names = { 0 };
    host_list nodes = { 0 };
    bool starts;

    if (!first)
        return false;
    report_unschedulable(context, CAUSE_NODE_CORDONED, "%s, which %s cordoned", lead,
                         streq(checked_names(context, test), node_name(first->node)) ? "is"
                                                                                     : "are");
    starts =
        try_change(context, &(struct pod_change){ .tolerated = { &cordon, 1 } }, &nodes, &rest);
    vec_each(host, &nodes)
        if ((*host)->node->cordoned)
            set_add(context->arena, &names, node_name((*host)->node));
    if (names.keys.count == 0)
        set_add(context->arena, &names, node_name(first->node));
    finding_remedy(context->findings, "Uncordon %s once %s maintenance is over%s",
                   strings_phrase(context->arena, &names.keys, 4),
                   names.keys.count == 1 ? "its" : "their", rest);
    if (starts)
        finding_fix_with(context->findings, FIX_UNCORDON, names.keys);
    return false;
}
