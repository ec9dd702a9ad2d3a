/* simulator fit|place FILE: times the simulator on a cluster made by big-cluster. */
#include "core/sim/scheduler/sim.h"
#include "core/source/source.h"

#include <stdio.h>
#include <time.h>

enum { FITS = 101 };

static double seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int compare_times(const void *left, const void *right)
{
    const double *a = left, *b = right;

    return (*a > *b) - (*a < *b);
}

static void time_fit(struct arena *arena, const struct sim *sim, const char *title,
                     const char *rules)
{
    const char *text = arena_printf(
        arena,
        "{\"metadata\":{\"namespace\":\"team-1\",\"labels\":{\"app\":\"job-1\"}},\"spec\":{%s"
        "\"tolerations\":[{\"key\":\"nvidia.com/gpu\",\"operator\":\"Exists\"}],\"containers\":"
        "[{\"resources\":{\"limits\":{\"cpu\":\"4\",\"memory\":\"16Gi\",\"nvidia.com/"
        "gpu\":\"2\"}}}]}}",
        rules);
    const struct pod *pod = pod_from_doc(arena, doc_parse(arena, text));
    double times[FITS], first;
    size_t feasible = 0;

    for (size_t i = 0; i < FITS; i++) {
        struct arena scratch = { 0 };
        double start = seconds();

        feasible = sim_fit(&scratch, sim, pod).feasible;
        arena_release(&scratch);
        times[i] = (seconds() - start) * 1e3;
    }
    first = times[0];
    arena_sort(times, FITS, sizeof(*times), compare_times);
    printf("  one fit, %s: median %.2f ms of %d, the first %.2f ms (%zu nodes feasible)\n", title,
           times[FITS / 2], FITS, first, feasible);
}

static void time_fits(struct arena *arena, const struct cluster *cluster)
{
    double start = seconds();
    const struct sim *sim = sim_new(arena, cluster);

    printf("  indexing the cluster, once: %.0f ms\n", (seconds() - start) * 1e3);
    time_fit(arena, sim, "resources and taints", "");
    time_fit(
        arena, sim, "with anti-affinity and spread",
        "\"affinity\":{\"podAntiAffinity\":{\"requiredDuringSchedulingIgnoredDuringExecution\":[{"
        "\"labelSelector\":{\"matchLabels\":{\"app\":\"job-1\"}},\"topologyKey\":\"kubernetes.io/"
        "hostname\"}]}},"
        "\"topologySpreadConstraints\":[{\"maxSkew\":1,\"topologyKey\":\"topology.kubernetes.io/"
        "zone\","
        "\"labelSelector\":{\"matchLabels\":{\"app\":\"job-1\"}}}],");
}

static void time_placements(struct arena *arena, const struct cluster *cluster)
{
    struct sim *sim = sim_new(arena, cluster);
    double start = seconds();
    size_t placed = 0;

    cluster_each(object, cluster, KIND_POD)
        placed += pod_awaits_node(as_pod(object)) && sim_place(sim, as_pod(object));
    printf("  gpuadm: %zu placements, %.0f a second\n", placed,
           (double)placed / (seconds() - start));
}

int main(int argc, char **argv)
{
    struct source_options options = { 0 };
    struct arena arena = { 0 };
    struct error err = { .message = "usage: simulator fit|place FILE" };
    struct source *source = NULL;
    bool ok = argc == 3;

    if (ok)
        vec_push(&arena, &options.from, argv[2]);
    ok = ok && (source = source_open(&options, &err)) && source_load(source, KINDS_SIM, &err);
    if (ok)
        (streq(argv[1], "fit") ? time_fits : time_placements)(&arena, &source->cluster);
    else
        fprintf(stderr, "%s\n", err.message);
    arena_release(&arena);
    if (source)
        source_close(source);
    return !ok;
}
