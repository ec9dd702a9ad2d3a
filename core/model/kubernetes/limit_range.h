/* LimitRanges: the defaults and bounds that a namespace sets for containers and pods. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/kubernetes/amounts.h"

/* One item of a LimitRange, with the defaults that an API server gives it. */
struct limit_rule {
    const char *range; /* the object's name */
    bool per_pod;      /* else it is for each container */
    resource_list least, most;
    resource_list default_requests, default_limits;
    const json_t *ratios; /* how many times its request a limit may be */
};

typedef VEC(struct limit_rule) limit_rule_list;

/* They live in `arena`, and borrow from the cluster. */
limit_rule_list namespace_limit_rules(struct arena *arena, const struct cluster *cluster,
                                      const char *namespace);
/* Gives each container of a pod spec the defaults. The first rule that has one wins. */
void limit_rules_default(struct arena *arena, const limit_rule_list *rules, json_t *spec);
/* A sentence if one of the amounts is out of bounds, else NULL. */
const char *limit_rule_bounds(struct arena *arena, const struct limit_rule *rule,
                              struct amounts amounts);
/* The same with what only an API server minds: amounts that are left out, and ratios. */
const char *limit_rule_refusal(struct arena *arena, const struct limit_rule *rule,
                               struct amounts amounts);
