#include "core/change/commit/record.h"

#include "core/base/numbers.h"
#include "core/base/utf8.h"
#include "core/change/secrets.h"
#include "core/model/attribution.h"

#include <unistd.h>

#define EVENT_REASON "ChangedByGpuadm"
#define COMMAND ANNOTATION("gpuadm.io/command")

enum { LONGEST_COMMAND = 400 }; /* in columns */

static const struct step *first_of_cluster(const step_list *steps)
{
    vec_each(step, steps)
        if (!step->type->local && step->status != STEP_PLANNED)
            return step;
    return NULL;
}

struct source_request *record_start(struct plan *plan, const struct entry *entry)
{
    struct arena *arena = plan->arena;
    const struct step *step = first_of_cluster(&plan->steps);
    struct write write = { WRITE_CREATE, .api_version = "v1", .uid = "", .resource_version = "",
                           .lenient = true };
    const char *command = secrets_masked(arena, entry->command),
               *when = arena_printf(arena, "%.19sZ", timestamp_format(arena, entry->time));
    const json_t *state;
    json_t *event;

    if (!step)
        return NULL;
    state = step->after ? step->after : step->before;
    command = arena_strndup(arena, command, utf8_fit(command, LONGEST_COMMAND));
    event = arena_json(
        arena, json_pack("{ss ss ss ss so ss ss si s{ss}}", "apiVersion", "v1", "kind", "Event",
                         "type", entry->state == ENTRY_DONE ? "Normal" : "Warning", "reason",
                         EVENT_REASON, "message",
                         doc_string(arena_printf(
                             arena, "%s ran: %s%s", text_or(entry->user, "Somebody"), command,
                             entry->state == ENTRY_DONE ? "" : " (it did not finish)")),
                         "firstTimestamp", when, "lastTimestamp", when, "count", 1, "source",
                         "component", "gpuadm"));
    doc_set(event, "involvedObject",
            json_pack("{ss ss so so}", "apiVersion", doc_text(state, "apiVersion"), "kind",
                      step->target.kind->name, "namespace", doc_string(step->target.namespace),
                      "name", doc_string(step->target.name)));
    doc_set(event, "metadata.namespace", doc_string(text_or(step->target.namespace, "default")));
    doc_set(
        event, "metadata.name",
        json_sprintf("gpuadm.%llx.%x.%s", (long long)entry->time, (unsigned)getpid(), entry->id));
    doc_set(event, COMMAND, doc_string(command));
    attribution_store(arena, event,
                      &(struct attribution){ entry->user, entry->reason, entry->time });
    write.target = target_of_doc(event);
    write.body = event;
    return request_write(plan->source, arena, &write);
}

struct change_reader {
    struct arena *arena;
    cluster_change_list *changes;
};

static bool take(void *context, const struct kind *kind, json_t *doc, size_t line,
                 struct error *err)
{
    struct change_reader *reader = context;
    struct arena *arena = reader->arena;
    struct attribution who = attribution_decode(arena, doc);
    struct cluster_change change = { target_of_doc(doc), who.when,    who.user, "",
                                     who.reason,         "annotation" };

    (void)line, (void)err;
    if (!who.when)
        return true;
    if (kind == kind_get(KIND_EVENT)) {
        const json_t *about = doc_at(doc, "involvedObject");

        change.target = (struct target){ kind_of_doc(about), doc_text(about, "namespace"),
                                         doc_text(about, "name") };
        change.command = doc_keep(arena, doc, COMMAND);
        change.origin = "event";
        change.incomplete = streq(doc_text(doc, "type"), "Warning");
    } else if (doc_flag(doc, "spec.unschedulable", false)) {
        change.command = arena_printf(arena, "node cordon %s", change.target.name);
    } else if (workload_is_paused(doc) || !doc_flag(doc, "spec.active", true)) {
        change.command = arena_printf(arena, "stop %s/%s", lowered(arena, kind->name),
                                      target_path(arena, change.target));
    } else {
        return true; /* somebody has undone it by other means */
    }
    change.target = target_copy(arena, change.target);
    vec_push(arena, reader->changes, change);
    return true;
}

static int newest_first(const void *left, const void *right)
{
    const struct cluster_change *a = left, *b = right;
    int order = compare_int64(b->time, a->time);

    order = order ? order : strcmp(a->user, b->user);
    order = order ? order : strcmp(b->origin, a->origin);
    return order ? order : strcmp(a->command, b->command);
}

/* An annotation outlasts its Event, and until then says nothing more. */
static void drop_repeats(cluster_change_list *changes)
{
    const struct cluster_change *event = NULL;
    size_t kept = 0;

    vec_each(change, changes) {
        if (streq(change->origin, "annotation") && event && event->time == change->time &&
            streq(event->user, change->user) && streq(event->reason, change->reason))
            continue;
        changes->items[kept++] = *change;
        if (streq(change->origin, "event"))
            event = &changes->items[kept - 1];
    }
    changes->count = kept;
}

bool cluster_changes(struct arena *arena, struct source *source, cluster_change_list *changes,
                     struct error *err)
{
    struct change_reader reader = { arena, changes };

    if (!source_visit(source, &(struct manifest_reader){ take, &reader, KINDS_RECORD }, err))
        return false;
    vec_sort(changes, newest_first);
    drop_repeats(changes);
    return true;
}
