/* Giving hosts the resource kubernetes, in the rows that define them. */
#pragma once

#include "core/lsf/hosts.h"

/*
 * Splits a range of which only some hosts are named. Adds an error to `due` for each host that
 * lacked the resource. Fails on a host that has no valid row.
 */
bool lsf_tag_hosts(const struct lsf_tree *tree, const string_list *names, struct findings *due,
                   struct error *err);
