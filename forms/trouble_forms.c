#include "forms/trouble_forms.h"

#include "forms/suggest.h"

const struct field why_form[] = {
    { "object", "Object", "KIND/NAME",
      "A pod, a workload, a node, a profile or a project, such as raycluster/tuner",
      .flags = FIELD_OPERAND | FIELD_REQUIRED | FIELD_TYPED, .kinds = KINDS_WHY },
    { 0 },
};

const struct field trouble_form[] = {
    { "object", "Workload", "KIND/NAME", "A pod, a workload or a node, such as raycluster/tuner",
      .flags = FIELD_OPERAND | FIELD_REQUIRED | FIELD_TYPED, .kinds = KINDS_TROUBLE },
    { 0 },
};

const struct field pod_list_form[] = {
    { "node", "Node", "NODE", "Only the pods on this node", PICK_NODES },
    { "accelerated", "With accelerators", NULL, "Only the pods that ask for accelerators",
      FIELD_SWITCH },
    { 0 },
};

const struct field pod_form[] = {
    { "pod", "Pod", "POD", "[PROJECT/]NAME", .flags = FIELD_OPERAND | FIELD_REQUIRED,
      .kinds = KIND_BIT(KIND_POD) },
    { 0 },
};

const struct field logs_form[] = {
    { "pod", "Pod", "POD", "[PROJECT/]NAME, or KIND/NAME for the least healthy pod of a workload",
      .flags = FIELD_OPERAND | FIELD_REQUIRED, .kinds = KIND_BIT(KIND_POD) },
    { "container", "Container", "NAME", "The container (default: a failing one, or else the first)",
      .letter = 'c', .kinds = KIND_BIT(KIND_POD), .flags = FIELD_DEPENDENT },
    { "previous", "Previous run", NULL, "The log of the run before the latest restart",
      FIELD_SWITCH, .letter = 'p' },
    { "follow", "Follow", NULL, "Keep showing new lines", FIELD_SWITCH },
    { "tail", "Last lines", "N", "How many lines from the end", FIELD_NUMBER, .initial = "2000",
      .least = 1, .most = 1000000 },
    { "search", "Search", "PATTERN", "Only the lines that match this PCRE2 pattern" },
    { 0 },
};

const struct field event_list_form[] = {
    { "object", "Object", "KIND/NAME",
      "Only the events of this node, or of this workload and the objects that it owns",
      .flags = FIELD_OPERAND | FIELD_TYPED, .kinds = KINDS_TROUBLE },
    { "warnings", "Only warnings", NULL, "Leave out the events of type Normal", FIELD_SWITCH },
    { 0 },
};

const struct field event_form[] = {
    { "event", "Event", "EVENT", "[PROJECT/]NAME", .flags = FIELD_OPERAND | FIELD_REQUIRED,
      .kinds = KIND_BIT(KIND_EVENT) },
    { 0 },
};
