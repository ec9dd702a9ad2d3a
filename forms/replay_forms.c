#include "forms/replay_forms.h"

#include "core/sim/pooling/pool.h"

static string_list suggest_policies(struct arena *arena, const struct cluster *cluster)
{
    (void)cluster;
    return strings_of(arena, policy_names);
}

const struct field replay_form[] = {
    { "policy", "Policies", "POLICY",
      "first-fit, best-fit, spread, fgd, pooled or consolidated; the first is the baseline",
      .flags = FIELD_REPEATED, .initial = "spread best-fit pooled", .suggest = suggest_policies },
    { "slowdown", "Slowdown %", "PCT", "How much longer a job with a remote GPU runs",
      .initial = "4", .when = "!fill !once" },
    { "compress", "Compress", "N", "Arrivals come this many times faster", FIELD_NUMBER,
      .initial = "1", .least = 1, .most = 1000000000, .when = "!fill !once" },
    { "nodes", "Nodes CSV", "FILE",
      "In the format of Alibaba's trace (default: the cluster's nodes)", FIELD_PATH },
    { "pods", "Jobs CSV", "FILE",
      "Jobs in that format (default: the cluster's pods, or generated jobs on the demo)",
      FIELD_PATH },
    { "fill", "Fill to %", "PCT",
      "Ignore time, and offer jobs until they ask for this share of the GPUs", FIELD_NUMBER,
      .least = 1, .most = 1000 },
    { "once", "File order", NULL, "Ignore time, and offer each job once in the file's order",
      FIELD_SWITCH, .when = "!fill" },
    { "seed", "Seed", "N", "The random seed for --fill and for generated jobs", FIELD_NUMBER,
      .initial = "42", .most = INT64_MAX },
    { "watts", "Watts", "MODEL=IDLE/PEAK", "A GPU's power use in watts; * means every model",
      .flags = FIELD_REPEATED, .when = "!fill !once" },
    { 0 },
};
