/* What the files that read the pod sets of each kind share. */
#pragma once

#include "core/model/workloads/pod_set.h"

struct pod_set_reader {
    struct arena *arena;
    const struct cluster *cluster;
    const json_t *doc;
    pod_set_list sets;
    const char *gap; /* see pod_sets_gap */
};

/* Adds a set for the pod spec at `path`, and returns it; NULL if there is no such spec. */
struct pod_set *reader_add_spec(struct pod_set_reader *reader, const char *name, int64_t count,
                                const char *path, const json_t *metadata);
/* The same for the pod template at `path`. */
struct pod_set *reader_add_template(struct pod_set_reader *reader, const char *name, int64_t count,
                                    const char *path);
/* Goes on with a copy of the document, which the caller may change. */
json_t *reader_copy_doc(struct pod_set_reader *reader);
/* The path of a field below `parent`. */
const char *reader_path(const struct pod_set_reader *reader, const char *parent, const char *field);
/* Reads the pod sets of a JobSet's spec at `path`. */
void reader_add_job_set(struct pod_set_reader *reader, const char *path);

/* A container that a controller adds to the pods that it makes. */
struct added_container {
    const char *name;
    const char *cpu, *memory, *cpu_limit, *memory_limit;
    const char *storage; /* ephemeral, as both request and limit; or NULL */
};

/* Returns a new reference. */
json_t *added_container_json(const struct added_container *container);
void pod_set_add_init(struct pod_set *set, const struct added_container *container);

/* A strategic merge, in which lists of named items are merged by name. */
void merge_by_name(json_t *doc, const json_t *patch);

/* For the table of workload kinds. */
void read_pod(struct pod_set_reader *reader);
void read_deployment(struct pod_set_reader *reader);
void read_stateful_set(struct pod_set_reader *reader);
void read_job(struct pod_set_reader *reader);
void read_cron_job(struct pod_set_reader *reader);
void read_job_set(struct pod_set_reader *reader);
void read_leader_worker_set(struct pod_set_reader *reader);
void read_app_wrapper(struct pod_set_reader *reader);
void read_kueue_workload(struct pod_set_reader *reader);
void read_ray_cluster(struct pod_set_reader *reader);
void read_ray_job(struct pod_set_reader *reader);
void read_ray_service(struct pod_set_reader *reader);
void read_replica_specs(struct pod_set_reader *reader);
void read_train_job(struct pod_set_reader *reader);
void read_inference_service(struct pod_set_reader *reader);
void read_llm_service(struct pod_set_reader *reader);
