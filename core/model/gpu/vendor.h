/* Which of a node's resources are accelerators, and what to call them. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/kubernetes/node.h"

/* False for CPU, memory and storage, and for network and virtualisation devices. */
bool is_accelerator(const char *resource);
/* The same for the name of a DRA driver. */
bool drives_accelerators(const char *driver);
/* "HAMi", for a share of a card that a scheduler keeps count of and nodes need not list; else NULL.
 */
const char *scheduler_that_counts(const char *resource);
/* A name for people, such as "NVIDIA GPU"; the identifier itself if the vendor is not known. */
const char *accelerator_title(struct arena *arena, const char *identifier);
/* The model that the node's labels give for it, or "". */
const char *accelerator_product(const struct node *node, const char *identifier);
/* A short name for what is offered, such as "H100-80GB" or "L4 shared". `product` may be "".
 */
const char *accelerator_model(struct arena *arena, const char *identifier, const char *product);
/* The accelerators that at least one node offers, sorted; borrowed from the cluster. */
string_list cluster_accelerators(struct arena *arena, const struct cluster *cluster);
bool cluster_offers(const struct cluster *cluster, const char *identifier);
/* The one that a node offers and `identifier` narrowly misses, or NULL. */
const char *accelerator_meant(struct arena *arena, const struct cluster *cluster,
                              const char *identifier);
/* Those among `resources` that are accelerators, and more than zero. */
resource_list accelerators_among(struct arena *arena, const resource_list *resources);
/* The memory of one device in bytes, by the node's labels; -1 if they do not say. */
int64_t accelerator_memory(struct arena *arena, const struct node *node, const char *identifier);
/* How many pods can share each of those devices, by time-slicing or MPS; else 1. */
int64_t accelerator_replicas(const struct node *node, const char *identifier);
/* What one of those devices is of a whole card. The node may be NULL. */
double accelerator_card_share(const struct node *node, const char *identifier);
/* How a card is split, such as "MIG" or "time-slicing x4"; "" for whole cards. */
const char *accelerator_sharing(struct arena *arena, const struct node *node,
                                const char *identifier);
/* Those of its devices that it shares by MPS, under which the plugin gives a container only one. */
string_list single_replica_devices(struct arena *arena, const struct node *node);
/* Whether it offers an accelerator of the identifier's domain; "" means any. */
bool offers_from_vendor(const struct node *node, const char *identifier);
/* The accelerator that the node's labels or capacity promise, if it offers none of that vendor. */
const char *accelerator_withheld(const struct node *node);
/* It has the devices for the request, but its plugin reports too few of them as healthy. */
bool node_withholds(const struct node *node, const struct resource *request);
/* The label that tells the vendor's operator to run no device plugin on the node, or NULL. */
const char *plugin_switched_off_by(const struct node *node);
/* As the vendor's labels give it; "" if they do not. */
const char *node_driver_version(struct arena *arena, const struct node *node);
