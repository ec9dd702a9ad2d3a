#include "forms/node_forms.h"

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
