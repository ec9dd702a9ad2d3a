#include "forms/node_forms.h"

#include "core/model/gpu/prediction.h"
#include "forms/suggest.h"

/* clang-format off */
#define NODE_OPERAND(more_flags) \
    { "node", "Node", "NODE", "The node's name", \
      .flags = FIELD_OPERAND | FIELD_REQUIRED | (more_flags), PICK_NODES }
#define NODES_OPERAND \
    { "node", "Nodes", "NODE", "The nodes' names", \
      .flags = FIELD_OPERAND | FIELD_REQUIRED | FIELD_REPEATED | FIELD_EITHER, PICK_NODES, \
      .unless = "selector" }
#define SELECTOR_FIELD \
    { "selector", "Or by label", "SELECTOR", "The nodes with these labels, such as pool=a100,zone!=b", \
      .flags = FIELD_EITHER, .letter = 'l', PICK_NODE_LABELS }
/* clang-format on */

/* A node's name has none of these. */
static bool is_taint(const char *word)
{
    return !*word || strpbrk(word, "=:/");
}

static bool is_label(const char *word)
{
    return strchr(word, '=') || ends_with(word, "-");
}

const struct field node_form[] = { NODE_OPERAND(0), { 0 } };
const struct field nodes_form[] = { NODE_OPERAND(FIELD_REPEATED), { 0 } };

const struct field cordon_form[] = {
    NODES_OPERAND,
    { "reason", "Reason", "TEXT", "Why; it is kept on the nodes with your name and the time" },
    SELECTOR_FIELD,
    { 0 },
};

const struct field uncordon_form[] = { NODES_OPERAND, SELECTOR_FIELD, { 0 } };

const struct field label_form[] = {
    NODES_OPERAND,
    { "label", "Labels", "LABEL", "KEY=VALUE to set one, KEY- to remove one",
      .flags = FIELD_OPERAND | FIELD_REQUIRED | FIELD_REPEATED, PICK_NODE_LABELS,
      .recognizes = is_label },
    SELECTOR_FIELD,
    { 0 },
};

const struct field taint_form[] = {
    NODES_OPERAND,
    { "taint", "Taint", "KEY[=VALUE]:EFFECT",
      "The effect is NoSchedule, PreferNoSchedule or NoExecute",
      .flags = FIELD_OPERAND | FIELD_REQUIRED, PICK_TOLERATIONS, .path = "taint",
      .recognizes = is_taint },
    SELECTOR_FIELD,
    { 0 },
};

const struct field untaint_form[] = {
    NODES_OPERAND,
    { "taint", "Taint", "KEY[:EFFECT]", "Without an effect, every taint with that key is removed",
      .flags = FIELD_OPERAND | FIELD_REQUIRED | FIELD_DEPENDENT, PICK_TAINT_KEYS, .path = "taint",
      .recognizes = is_taint },
    SELECTOR_FIELD,
    { 0 },
};

const struct field share_form[] = {
    NODES_OPERAND,
    { "mig", "MIG layout", "LAYOUT",
      "A layout's name, or the slices of a card, such as 4x1g.10gb+1x3g.40gb",
      .flags = FIELD_DEPENDENT, .kinds = KIND_BIT(KIND_NODE) | KINDS_SHARING,
      .when = "!time-slicing !mps !off" },
    { "cards", "On cards", "N", "With slices: split only so many cards of each node", FIELD_NUMBER,
      .least = 1, .most = 64, .when = "mig" },
    { "time-slicing", "Or time-slicing", "N",
      "So many pods take turns on each GPU; memory is not isolated", FIELD_NUMBER,
      .least = LEAST_REPLICAS, .most = 1000, .when = "!mig !mps !off" },
    { "mps", "Or MPS", "N",
      "So many pods run on each GPU at once, each with its share of the memory", FIELD_NUMBER,
      .least = LEAST_REPLICAS, .most = 1000, .when = "!mig !time-slicing !off" },
    { "off", "Or whole GPUs", NULL, "End all sharing", FIELD_SWITCH,
      .when = "!mig !time-slicing !mps" },
    { "rename", "Rename", NULL,
      "Offer the replicas as nvidia.com/gpu.shared, and keep the product label", FIELD_SWITCH,
      .when = "!mig !off" },
    { "with-profile", "Add profiles", NULL,
      "Also create a profile for each resource that none reaches on these nodes", FIELD_SWITCH,
      .when = "!off" },
    { "with-quota", "Add quota to", "QUOTA[=N]",
      "Also give this ClusterQueue, or resourcequota/PROJECT/NAME, the new resources",
      .flags = FIELD_REPEATED, .kinds = KIND_BIT(KIND_CLUSTER_QUEUE), .when = "!off" },
    SELECTOR_FIELD,
    { 0 },
};
