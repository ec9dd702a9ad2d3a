#include "forms/node_forms.h"

#include "forms/suggest.h"

/* clang-format off */
#define NODE_OPERAND(more_flags) \
    { "node", "Node", "NODE", "The node's name", \
      .flags = FIELD_OPERAND | FIELD_REQUIRED | (more_flags), PICK_NODES }
/* clang-format on */

const struct field node_form[] = { NODE_OPERAND(0), { 0 } };
const struct field nodes_form[] = { NODE_OPERAND(FIELD_REPEATED), { 0 } };

const struct field taint_form[] = {
    NODE_OPERAND(0),
    { "taint", "Taint", "KEY[=VALUE]:EFFECT",
      "The effect is NoSchedule, PreferNoSchedule or NoExecute",
      .flags = FIELD_OPERAND | FIELD_REQUIRED, PICK_TOLERATIONS, .path = "taint" },
    { 0 },
};

const struct field untaint_form[] = {
    NODE_OPERAND(0),
    { "taint", "Taint", "KEY[:EFFECT]", "Without an effect, every taint with that key is removed",
      .flags = FIELD_OPERAND | FIELD_REQUIRED | FIELD_DEPENDENT, PICK_TAINT_KEYS, .path = "taint" },
    { 0 },
};
