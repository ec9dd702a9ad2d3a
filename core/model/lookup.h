/* Finding the object that a user named. */
#pragma once

#include "core/model/cluster.h"

struct lookup {
    kind_set kinds;
    const char *noun;      /* for messages: "profile" */
    const char *namespace; /* from -n; NULL or "" searches all */
    /* The name that users know an object by, or NULL to pass it over. If unset, its own name. */
    const char *(*name_of)(const struct object *object);
    const char *kind_word; /* which of KIND_OTHER is meant */
};

/*
 * Resolves [NAMESPACE/]NAME. Returns NULL with ERROR_USAGE and the candidates if it is ambiguous,
 * or with ERROR_NOT_FOUND and the nearest name, or with the reason why the kinds cannot be read.
 */
const struct object *lookup_object(const struct cluster *cluster, const struct lookup *lookup,
                                   const char *operand, struct error *err);
