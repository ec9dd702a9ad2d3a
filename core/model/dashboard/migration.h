/* The hardware profiles that the 3.x operator makes of older settings. */
#pragma once

#include "core/model/dashboard/profile.h"

/* Manifests in an array that `arena` owns. `config` is the OdhDashboardConfig's doc, or NULL. */
json_t *profile_successors(struct arena *arena, const struct profile *profile,
                           const json_t *config);
/* One for each configured notebook and model server size. */
json_t *size_successors(struct arena *arena, const json_t *config);
/* The one for models whose size is none of those; none without a config. */
json_t *custom_size_successors(struct arena *arena, const json_t *config);
/* What its accelerator profile, or else its size, has become; NULL if that is not in the cluster,
 * or if it names a hardware profile already. */
const struct object *notebook_successor(struct arena *arena, const struct cluster *cluster,
                                        const struct object *notebook);
/* What of the profile its successors do not keep, in sentences. */
string_list migration_losses(struct arena *arena, const struct profile *profile);
