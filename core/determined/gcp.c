#include "core/determined/gcp.h"

#include <stdlib.h>

/* A count of GPUs goes with the N1 machines up to a size, or else with the machines named. */
struct gpu_machines {
    int gpus, most_cpus, most_gb;
    const char *machines;
};

/*
 * Pairings are from SkyPilot's GCP catalogue. Zones are the gcloud listing of 2023-05-02 kept in
 * Cyclenerd/google-cloud-pricing-cost-calculator; a "*" is a region that its list of 2026-08-10
 * adds.
 */
static const struct gpu {
    const char *name, *quota;
    struct gpu_machines pairings[6];
    const char *zones;
} gpus[] = {
    { "nvidia-tesla-t4",
      "T4",
      { { 1, 48, 312 }, { 2, 48, 312 }, { 4, 96, 624 } },
      "asia-east1:ac asia-east2:ac asia-northeast1:ac asia-northeast3:bc asia-south1:abc "
      "asia-southeast1:abc asia-southeast2:ab australia-southeast1:ac europe-central2:bc "
      "europe-west1:bcd europe-west2:ab europe-west3:b europe-west4:abc me-west1:bc "
      "northamerica-northeast1:c southamerica-east1:ac us-central1:abcf us-east1:cd us-east4:abc "
      "us-west1:ab us-west2:bc us-west3:b us-west4:ab" },
    { "nvidia-tesla-p4",
      "P4",
      { { 1, 24, 156 }, { 2, 48, 312 }, { 4, 96, 624 } },
      "asia-southeast1:bc australia-southeast1:ab europe-west4:bc northamerica-northeast1:abc "
      "us-central1:ac us-east4:abc us-west2:bc" },
    { "nvidia-tesla-v100",
      "V100",
      { { 1, 12, 78 }, { 2, 24, 156 }, { 4, 48, 312 }, { 8, 96, 624 } },
      "asia-east1:c europe-west4:abc us-central1:abcf us-east1:c us-west1:ab" },
    { "nvidia-tesla-p100",
      "P100",
      { { 1, 16, 104 }, { 2, 32, 208 }, { 4, 96, 624 } },
      "asia-east1:ac australia-southeast1:c europe-west1:bd europe-west4:a us-central1:cf "
      "us-east1:bc us-west1:ab" },
    { "nvidia-tesla-a100",
      "A100",
      { { 1, .machines = "a2-highgpu-1g" },
        { 2, .machines = "a2-highgpu-2g" },
        { 4, .machines = "a2-highgpu-4g" },
        { 8, .machines = "a2-highgpu-8g" },
        { 16, .machines = "a2-megagpu-16g" } },
      "asia-northeast1:ac asia-northeast3:ab asia-southeast1:bc europe-west4:ab me-west1:bc "
      "us-central1:abcf us-east1:b us-west1:b us-west3:b us-west4:b" },
    { "nvidia-a100-80gb",
      "A100_80GB",
      { { 1, .machines = "a2-ultragpu-1g" },
        { 2, .machines = "a2-ultragpu-2g" },
        { 4, .machines = "a2-ultragpu-4g" },
        { 8, .machines = "a2-ultragpu-8g" } },
      "asia-southeast1:c europe-west4:a us-central1:ac us-east4:c us-east5:b" },
    { "nvidia-l4",
      "L4",
      { { 1,
          .machines = "g2-standard-4 g2-standard-8 g2-standard-12 g2-standard-16 g2-standard-32" },
        { 2, .machines = "g2-standard-24" },
        { 4, .machines = "g2-standard-48" },
        { 8, .machines = "g2-standard-96" } },
      "asia-south1:a asia-southeast1:b europe-west4:abc us-central1:abc us-east1:bd us-east4:a "
      "us-west1:ab asia-east1:* asia-northeast1:* asia-northeast3:* europe-west1:* europe-west2:* "
      "europe-west3:* europe-west6:* me-central2:* northamerica-northeast1:* "
      "northamerica-northeast2:* us-west4:*" },
};

static const char *const owner_groups[] = { "n1-standard", "n1-highmem",  "n1-highcpu",
                                            "n1-ultramem", "n1-megamem",  "m2-ultramem",
                                            "c2-standard", "n2-standard", "a2-highgpu",
                                            "a2-megagpu",  "a2-ultragpu", "g2-standard",
                                            NULL };

static const struct gpu *find_gpu(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(gpus); i++)
        if (streq(gpus[i].name, name))
            return &gpus[i];
    return NULL;
}

static bool is_plain_n1(const char *type)
{
    return starts_with(type, "n1-standard-") || starts_with(type, "n1-high");
}

static bool is_count(const char *text)
{
    int64_t count;

    return parse_integer(text, &count) && count > 0;
}

/* NULL unless the type is known to be none of GCP's. */
static const char *size_complaint(struct arena *arena, const char *type)
{
    string_list parts = strings_split(arena, type, '-');
    string_list sizes = strings_split(
        arena, starts_with(type, "n1-standard") ? "1 2 4 8 16 32 64 96" : "2 4 8 16 32 64 96", ' ');

    if (parts.count != 3 || starts_with(type, "a2-"))
        return NULL;
    if (is_plain_n1(type) && !strings_contain(&sizes, parts.items[2]))
        return arena_printf(arena, "its family has only the sizes %s",
                            strings_join(arena, &sizes, ", "));
    if (starts_with(type, "custom-") && !(is_count(parts.items[1]) && is_count(parts.items[2])))
        return "a custom type is written custom-CPUS-MB";
    return is_count(parts.items[2]) ? NULL : "its name must end in the number of vCPUs";
}

/* What is wrong with the machine type by itself, or NULL. */
static const char *type_complaint(struct arena *arena, const char *type)
{
    string_list parts = strings_split(arena, type, '-'), known = strings_of(arena, owner_groups);

    if (parts.count != 3 ||
        (!streq(parts.items[0], "custom") &&
         !strings_contain(&known, arena_printf(arena, "%s-%s", parts.items[0], parts.items[1]))))
        return arena_printf(arena, "the master accepts only custom-CPUS-MB and the families %s",
                            strings_join(arena, &known, ", "));
    return size_complaint(arena, type);
}

static const char *pairing_complaint(struct arena *arena, const char *type,
                                     const struct gpu_machines *pairing)
{
    string_list parts = strings_split(arena, type, '-'),
                machines = strings_split(arena, text_or(pairing->machines, ""), ' ');
    bool custom = starts_with(type, "custom");
    long cpus = strtol(parts.items[custom ? 1 : 2], NULL, 10),
         gb = custom ? strtol(parts.items[2], NULL, 10) / 1024 : 0;

    if (pairing->machines)
        return strings_contain(&machines, type)
                   ? NULL
                   : arena_printf(arena, "that needs the machine type %s",
                                  strings_join(arena, &machines, " or "));
    if (!custom && !is_plain_n1(type))
        return "that GPU needs an n1-standard, n1-highmem or n1-highcpu machine";
    if (cpus > pairing->most_cpus || gb > pairing->most_gb)
        return arena_printf(arena, "that allows at most %d vCPUs and %d GB", pairing->most_cpus,
                            pairing->most_gb);
    return NULL;
}

static const char *gpu_complaint(struct arena *arena, const struct machine *machine)
{
    const struct gpu *gpu = find_gpu(machine->gpu);
    string_list choices = { 0 };

    for (size_t i = 0; !gpu && i < COUNT_OF(gpus); i++)
        vec_push(arena, &choices, gpus[i].name);
    if (!gpu && (*machine->gpu || machine->gpus != 0))
        return arena_printf(arena, "the master accepts only the GPU types %s",
                            strings_join(arena, &choices, ", "));
    if (!gpu || machine->gpus == 0)
        return starts_with(machine->type, "a2-") || starts_with(machine->type, "g2-")
                   ? "that machine always comes with GPUs, which would go unused"
                   : NULL;
    for (const struct gpu_machines *pairing = gpu->pairings; pairing->gpus; pairing++) {
        if (pairing->gpus == machine->gpus)
            return pairing_complaint(arena, machine->type, pairing);
        vec_push(arena, &choices, arena_printf(arena, "%d", pairing->gpus));
    }
    return arena_printf(arena, "the count must be 0, %s", strings_join(arena, &choices, ", "));
}

void examine_machine(struct findings *findings, struct target target, const char *subject,
                     const struct machine *machine)
{
    const char *complaint = type_complaint(findings->arena, machine->type);

    if (complaint)
        finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_MACHINE, target,
                    "%s cannot be a %s: %s", subject, machine->type, complaint);
    else if ((complaint = gpu_complaint(findings->arena, machine)))
        finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_MACHINE, target,
                    "%s cannot be a %s with %lld %s: %s", subject, machine->type,
                    (long long)machine->gpus, text_or(machine->gpu, "GPUs"), complaint);
}

void examine_master_machine(struct findings *findings, struct target target, const char *type)
{
    const char *complaint = is_plain_n1(type) ? size_complaint(findings->arena, type) : NULL;

    if (complaint)
        finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_MACHINE, target,
                    "The master cannot be a %s: %s", type, complaint);
}

void examine_gpu_zone(struct findings *findings, struct target target, const char *gpu,
                      const char *zone)
{
    const char *dash = strrchr(zone, '-'), *letters = "";
    const struct gpu *known = find_gpu(gpu);
    string_list regions;

    if (!known || !dash || !dash[1])
        return;
    regions = strings_split(findings->arena, known->zones, ' ');
    vec_each(region, &regions)
        if (starts_with(*region, arena_printf(findings->arena, "%.*s:", (int)(dash - zone), zone)))
            letters = strchr(*region, ':') + 1;
    if (*letters == '*' || strchr(letters, dash[1]))
        return;
    finding_add(findings, SEVERITY_WARNING, CAUSE_DETERMINED_ZONE, target,
                "The zone %s had no %s in the listing of May 2023", zone, gpu);
    if (*letters)
        finding_remedy(findings, "Try --zone %.*s-%c", (int)(dash - zone), zone, *letters);
    finding_remedy(findings, "`gcloud compute accelerator-types list` gives today's answer");
}

const char *gpu_quota_name(struct arena *arena, const char *gpu, bool preemptible)
{
    const struct gpu *known = find_gpu(gpu);

    return known ? arena_printf(arena, "%sNVIDIA_%s_GPUS", preemptible ? "PREEMPTIBLE_" : "",
                                known->quota)
                 : NULL;
}
