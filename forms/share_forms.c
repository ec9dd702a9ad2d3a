#include "forms/share_forms.h"

const struct field seats_form[] = {
    { "count", "Users", "N", "How many must have a part of a GPU at the same time", FIELD_NUMBER,
      .flags = FIELD_REQUIRED, .least = 1, .most = 5000 },
    { "memory", "GPU memory", "SIZE", "What each of them needs, such as 10Gi",
      .flags = FIELD_REQUIRED },
    { 0 },
};
