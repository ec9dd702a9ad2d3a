/* What the reports of several commands have in common. */
#pragma once

#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/profile_user.h"
#include "core/model/kubernetes/event.h"
#include "core/whatif/submit.h"
#include "tui/cli/command.h"
#include "tui/commands/open.h"

#define HELP_DISPLAY_NAME "What the dashboard shows to users"
#define HELP_ENABLED "Whether the dashboard offers it"
#define HELP_USERS "The workbenches, models and jobs that were made from it"

/* What tells which workloads use a profile, image or runtime; load_links adds the rest. */
#define KINDS_LINKS (KINDS_PROFILE_USER | KINDS_DASHBOARD_SETTINGS)

/* Namespaces are many, so they are read only if they alone can say what a link points to. */
bool load_links(const struct call *call, struct error *err);
/* Loads the Namespaces if the cluster has a default node selector, which they may override. */
bool load_project_selectors(const struct call *call, struct error *err);
/* For questions about profiles. It lives in the call's arena. */
struct simulation *call_simulation(const struct call *call);

/* The "Used by" field. Unless they are all `known`, an empty list reads as unknown. */
void describe_users(struct page *page, const profile_user_list *users, bool known);
/* Adds "Not modelled" lines to the page, and the key notModelled to the report's object. */
void describe_not_modelled(struct report *report, const string_list *notes);
/* Each adds a heading and lines, unless there is nothing to show. */
void describe_conditions(struct page *page, const char *title, const json_t *doc);
void describe_events(struct page *page, const event_list *events, timestamp_ms now);
void describe_labels(struct page *page, const struct object *object);

/* Copies of enough of the nodes' names to tell what they have in common. */
string_list node_name_sample(struct arena *arena, const struct cluster *cluster);
/* A finding's summary for a row that names `subject` already. */
const char *without_subject(struct arena *arena, const char *summary, struct target subject);

extern const struct column event_columns[];
void add_event_row(struct table *table, const struct event *event, timestamp_ms now);

/* Each is a new reference. */
json_t *users_json(const profile_user_list *users);

json_t *events_json(struct arena *arena, const event_list *events);

/* A stored list of tolerations, which may be NULL, on one line; "none" if it is empty. */
const char *tolerations_text(struct arena *arena, const json_t *tolerations);
