/* Which of GCP's machines take which GPUs and where, and which the master accepts. */
#pragma once

#include "core/diagnose/finding.h"

struct machine {
    const char *type, *gpu;
    int64_t gpus;
};

/* `subject` starts the sentences: "A compute agent". */
void examine_machine(struct findings *findings, struct target target, const char *subject,
                     const struct machine *machine);
/* Terraform makes the master, so it may be of any family. */
void examine_master_machine(struct findings *findings, struct target target, const char *type);
/* The table is dated, so a miss is a warning. */
void examine_gpu_zone(struct findings *findings, struct target target, const char *gpu,
                      const char *zone);
/* The name of the regional quota, or NULL for a GPU that is not known. */
const char *gpu_quota_name(struct arena *arena, const char *gpu, bool preemptible);
