/* Owners and what they own, even where the objects in between are not known. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/kubernetes/pod.h"

/* Upwards needs no index. All results are borrowed from the cluster. */

/* What a reference names; if that is not there, the Deployment or Notebook above it; or NULL. */
const struct object *owner_resolve(const struct cluster *cluster, const char *namespace,
                                   const struct owner *reference);
/* Its nearest owner that is in the cluster, or NULL. */
const struct object *owner_of(const struct cluster *cluster, const struct object *object);
/* The top of its owners, or the object itself. */
const struct object *top_owner(const struct cluster *cluster, const struct object *object);
/* Whether `object` is `owner` or is somewhere below it. */
bool is_owned_by(const struct cluster *cluster, const struct object *object,
                 const struct object *owner);
/* The object itself, or the nearest above it, that is a job which has ended; or NULL. */
const struct object *ended_job_above(const struct cluster *cluster, const struct object *object);
/* Whether something above it has pod sets, which then include its own. */
bool is_simulated_with_owner(const struct cluster *cluster, const struct object *object);
/* "namespace/name" of the workload that people know a pod by. */
const char *pod_workload_label(struct arena *arena, const struct cluster *cluster,
                               const struct pod *pod);

/*
 * Downwards. A namespace is indexed when it is first asked about, so a new index costs nothing.
 * It lives in `arena` and borrows from `cluster`, which must not change meanwhile.
 */
struct owner_index *owner_index_new(struct arena *arena, const struct cluster *cluster);

/* The objects of these kinds among `owner` and all below it, by kind and then by name. */
object_list owned_objects(struct arena *arena, struct owner_index *index,
                          const struct object *owner, kind_set kinds);
pod_list owned_pods(struct arena *arena, struct owner_index *index, const struct object *owner);
/* The pods of a Workload's job, even if that job is not in the cluster or is of an unknown kind. */
pod_list workload_pods(struct arena *arena, struct owner_index *index,
                       const struct object *workload);
/* Whichever of these two suits the object. */
pod_list pods_of_workload(struct arena *arena, struct owner_index *index,
                          const struct object *object);
/* The newest Workload that Kueue made for a job, which need not be in the cluster; or NULL. */
const struct object *workload_of_job(struct owner_index *index, const json_t *job);
/* The Workload of the job or of anything below it, one that is held back first; or NULL. */
const struct object *workload_below(struct owner_index *index, const struct object *job);

struct tree_entry {
    const struct object *object;
    int depth;
};

typedef VEC(struct tree_entry) owner_tree;

/* The object and all below it, each after its owner. */
owner_tree owned_tree(struct arena *arena, struct owner_index *index, const struct object *owner);
/* The object's top owner and all below it, each after its owner; a Workload's queues after it. */
owner_tree owner_tree_of(struct arena *arena, struct owner_index *index,
                         const struct object *object);
