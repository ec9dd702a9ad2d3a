/* Where the user says that metrics are. */
#pragma once

#include <stdbool.h>

#define NO_PROMETHEUS "none"

/* What is not set is NULL. */
struct metrics_options {
    const char *url; /* without it, a live cluster is asked; NO_PROMETHEUS turns metrics off */
    const char *token_file, *authority_file;
    bool cluster_token;  /* the user lets the cluster's own token go to `url` */
    const char *context; /* if set, all of this holds only for that context of the kubeconfig */
};
