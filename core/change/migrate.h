/* Older profiles and sizes as hardware profiles of the infrastructure group. */
#pragma once

#include "core/change/plan.h"
#include "core/model/dashboard/profile.h"

struct migration_request {
    profile_list profiles; /* of the plan's cluster */
    bool sizes;            /* the dashboard's container sizes too */
    bool custom_size;      /* and the profile for models of any other size */
    bool link_notebooks;   /* point workbenches at what their profile or size has become */
};

/* Adds the steps and the findings. Like the operator, it leaves alone what is already there. */
bool plan_migration(struct plan *plan, const struct migration_request *request, struct error *err);
