/* What a node advertises once NVIDIA's operator has acted on its two sharing labels. */
#pragma once

#include "core/model/gpu/cards.h"

#define TIME_SLICING "time-slicing"
#define MPS "mps"

enum { LEAST_REPLICAS = 2, MOST_MPS_REPLICAS = 48, AMOUNT_UNKNOWN = -1 };

/* A node's labels MIG_CONFIG and PLUGIN_CONFIG, with what they name. */
struct sharing {
    const char *layout, *key; /* "" for no label */
    const json_t *entries;    /* of the layout; NULL leaves the cards as they are */
    const json_t *config;     /* the device plugin's document, or JSON null */
    bool trusts_filters;      /* the layout was generated for this very node */
};

/* Lives in an arena, and borrows from the node. */
struct node_prediction {
    const char *node;
    resource_list resources; /* NVIDIA's. Amounts may be AMOUNT_UNKNOWN; none if even names are */
    label_map labels;        /* all of them */
    const struct mig_card *card;
    split_list splits; /* of each card; empty if that is not known */
    struct geometry geometry;
    const char *method;  /* TIME_SLICING or MPS, if any resource has replicas; else NULL */
    int64_t replicas;    /* the most that any has */
    string_list unknown; /* what could not be predicted, and why */
};

/*
 * Fails with ERROR_INVALID, and the reason, if the operator could not make it work. A `layout`
 * without `entries` whose name is all-PROFILE is taken at its word, with unknown counts.
 */
bool predict_node(const struct gpu_operator *op, const struct node_cards *cards,
                  const struct sharing *sharing, struct node_prediction *prediction,
                  struct error *err);
/* Looks up what the `layout` and the `key` name. Both fail as operator_layouts does. */
bool sharing_find_layout(struct gpu_operator *op, const struct node_cards *cards,
                         struct sharing *sharing, struct error *err);
bool sharing_find_config(struct gpu_operator *op, struct sharing *sharing, struct error *err);
/* The node's own labels, with nothing looked up. */
struct sharing sharing_of(const struct node *node);
/* Its sharing.mps, else its sharing.timeSlicing, else NULL. */
const json_t *config_replication(const json_t *config);

/* Whether the amounts are all known. */
bool prediction_is_exact(const struct node_prediction *prediction);
/* "56 nvidia.com/mig-1g.10gb", with "some" for an amount that is unknown. */
const char *prediction_text(struct arena *arena, const struct node_prediction *prediction);
/* Whether the node offers those resources and no other of NVIDIA's. */
bool prediction_is_offered(const struct node_prediction *prediction, const struct node *node);
/* Gives a Node's document those resources and labels. An unknown amount counts as one. */
void prediction_store(struct arena *arena, const struct node_prediction *prediction, json_t *doc);
/* The same for the node in a fork. Its `doc`, if it has one, stays what the server has. */
void cluster_put_prediction(struct cluster *fork, const struct node_prediction *prediction);
