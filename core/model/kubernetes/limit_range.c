#include "core/model/kubernetes/limit_range.h"

#include "core/base/quantity.h"
#include "core/model/kubernetes/pod.h"

static struct limit_rule decode_rule(struct arena *arena, const char *range, const json_t *item)
{
    struct limit_rule rule = {
        .range = range,
        .per_pod = streq(doc_text(item, "type"), "Pod"),
        .least = resources_decode(arena, doc_at(item, "min")),
        .most = resources_decode(arena, doc_at(item, "max")),
        .ratios = doc_at(item, "maxLimitRequestRatio"),
    };

    if (rule.per_pod)
        return rule;
    /* A manifest has not been through the server, which lets each default fall back on the next. */
    rule.default_limits = resources_decode(arena, doc_at(item, "default"));
    resources_fill(arena, &rule.default_limits, &rule.most);
    rule.default_requests = resources_decode(arena, doc_at(item, "defaultRequest"));
    resources_fill(arena, &rule.default_requests, &rule.default_limits);
    resources_fill(arena, &rule.default_requests, &rule.least);
    return rule;
}

limit_rule_list namespace_limit_rules(struct arena *arena, const struct cluster *cluster,
                                      const char *namespace)
{
    struct object_span ranges = cluster_within(cluster, KIND_LIMIT_RANGE, namespace);
    limit_rule_list rules = { 0 };

    vec_each(range, &ranges)
        doc_each(item, doc_at((*range)->doc, "spec.limits"))
            if (streq(doc_text(item, "type"), "Container") || streq(doc_text(item, "type"), "Pod"))
                vec_push(arena, &rules, decode_rule(arena, (*range)->id.name, item));
    return rules;
}

void limit_rules_default(struct arena *arena, const limit_rule_list *rules, json_t *spec)
{
    container_list containers = pod_containers(arena, spec);

    vec_each(rule, rules)
        vec_each(container, &containers)
            amounts_default(arena, *container,
                            (struct amounts){ rule->default_requests, rule->default_limits });
}

/* `side` is "least" or "most". */
static const char *breach(struct arena *arena, const struct limit_rule *rule, const char *side,
                          const struct resource *bound, const char *found)
{
    return arena_printf(arena, "LimitRange %s allows a %s at %s %s %s, %s", rule->range,
                        rule->per_pod ? "pod" : "container", side,
                        amount_format(arena, bound->name, bound->amount), bound->name, found);
}

static const char *out_of_bounds(struct arena *arena, const struct limit_rule *rule,
                                 const resource_list *amounts)
{
    vec_each(given, amounts) {
        const struct resource *least = resources_find(&rule->least, given->name);
        const struct resource *most = resources_find(&rule->most, given->name);
        bool above = most && given->amount > most->amount;

        if (above || (least && given->amount < least->amount))
            return breach(
                arena, rule, above ? "most" : "least", above ? most : least,
                arena_printf(arena, "not %s", amount_format(arena, given->name, given->amount)));
    }
    return NULL;
}

const char *limit_rule_bounds(struct arena *arena, const struct limit_rule *rule,
                              struct amounts amounts)
{
    return text_or(out_of_bounds(arena, rule, &amounts.requests),
                   out_of_bounds(arena, rule, &amounts.limits));
}

static const char *broken_ratio(struct arena *arena, const struct limit_rule *rule,
                                struct amounts amounts)
{
    string_list resources = doc_keys(arena, rule->ratios);

    vec_each(name, &resources) {
        double request = (double)resources_get(&amounts.requests, *name);
        double limit = (double)resources_get(&amounts.limits, *name);
        int64_t thousandths;

        if (quantity_from_json(json_object_get(rule->ratios, *name), QUANTITY_MILLI,
                               &thousandths) &&
            (request == 0 || limit == 0 || limit / request * 1000 > (double)thousandths))
            return arena_printf(arena,
                                "LimitRange %s requires a %s to have a request for %s, and a limit "
                                "of at most %g times that",
                                rule->range, rule->per_pod ? "pod" : "container", *name,
                                (double)thousandths / 1000);
    }
    return NULL;
}

const char *limit_rule_refusal(struct arena *arena, const struct limit_rule *rule,
                               struct amounts amounts)
{
    vec_each(least, &rule->least)
        if (!resources_find(&amounts.requests, least->name))
            return breach(arena, rule, "least", least, "and it requests none");
    vec_each(most, &rule->most)
        if (!resources_find(&amounts.limits, most->name))
            return breach(arena, rule, "most", most, "and it sets no limit");
    return text_or(limit_rule_bounds(arena, rule, amounts), broken_ratio(arena, rule, amounts));
}
