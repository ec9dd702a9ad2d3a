/* Owners and the pods below them, even where the objects in between are not known. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/pod.h"

/* Its nearest owner that is in the cluster, or NULL. */
const struct object *family_parent(const struct cluster *cluster, const struct object *object);
/* The top of its owners, or the object itself. */
const struct object *family_root(const struct cluster *cluster, const struct object *object);
/* Whether `object` is `ancestor` or comes from it. */
bool family_descends(const struct cluster *cluster, const struct object *object,
                     const struct object *ancestor);
/* The pods that descend from the object, in order. */
pod_list family_pods(struct arena *arena, const struct cluster *cluster,
                     const struct object *object);
/* "namespace/name" of the workload that people know a pod by. */
const char *family_label(struct arena *arena, const struct cluster *cluster, const struct pod *pod);
/* What a reference names; if that is not there, the Deployment or Notebook above it; or NULL. */
const struct object *family_owner(const struct cluster *cluster, const char *namespace,
                                  const struct owner *owner);
