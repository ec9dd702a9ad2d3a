#include "forms/simulate_forms.h"

#include "forms/general_forms.h"
#include "forms/suggest.h"

const struct field fit_form[] = {
    { "profile", "Profile", "PROFILE", "A workload made from this profile",
      .suggest = suggest_profiles },
    { "count", "Accelerators", "N", "Accelerators in each replica", FIELD_NUMBER, .initial = "1",
      .least = 1, .most = 999 },
    { "replicas", "Replicas", "N", "How many must be placed together", FIELD_NUMBER, .initial = "1",
      .least = 1, .most = 1000000 },
    FILES_FIELD(0),
    { 0 },
};
