/* The hardware profiles that the 3.x operator makes of older settings. */
#pragma once

#include "core/model/profile.h"

/* Manifests in an array that `arena` owns. `config` is the OdhDashboardConfig's doc, or NULL. */
json_t *profile_successors(struct arena *arena, const struct profile *profile,
                           const json_t *config);
/* One for each configured notebook and model server size. */
json_t *size_successors(struct arena *arena, const json_t *config);
/* What of the profile its successors do not keep, in sentences. */
string_list migration_losses(struct arena *arena, const struct profile *profile);
