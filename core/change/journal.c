#include "core/change/journal.h"

#include "core/base/file.h"
#include "core/change/local.h"

#include <unistd.h>

enum { JOURNAL_FORMAT = 1, LONGEST_ID = 15 };

const char *entry_state_name(enum entry_state state)
{
    static const char *const names[] = { "running", "done", "failed", "incomplete", "damaged" };

    return names[state];
}

static const char *journal_path(struct arena *arena, const char *name, const char *extension)
{
    return arena_printf(arena, "%s/journal/%s%s", state_folder(arena), name, extension);
}

static json_t *encode_step(const struct step *step)
{
    return json_pack("{ss sO? sO?}", "status", step_status_name(step->status), "before",
                     step->before, "after", step->after);
}

static bool decode_step(const json_t *doc, struct step *step)
{
    json_t *before = doc_at(doc, "before"), *after = doc_at(doc, "after");

    *step = (struct step){ .before = json_is_object(before) ? before : NULL,
                           .after = json_is_object(after) ? after : NULL };
    step->target = target_of_state(step->before ? step->before : step->after);
    while (step->status < STEP_UNKNOWN &&
           !streq(doc_text(doc, "status"), step_status_name(step->status)))
        step->status++;
    return step->target.kind ||
           (*step->target.name && !doc_at(step->before ? before : after, "apiVersion"));
}

bool journal_save(const struct entry *entry, struct error *err)
{
    struct arena scratch = { 0 };
    json_t *doc = arena_json(
        &scratch, json_pack("{si ss ss so so so ss so so s[]}", "format", JOURNAL_FORMAT, "time",
                            moment_format(&scratch, entry->time), "state",
                            entry_state_name(entry->state), "source", doc_string(entry->source),
                            "user", doc_string(entry->user), "command", doc_string(entry->command),
                            "undoes", entry->undoes, "failure", doc_string(entry->failure),
                            "irreversible", doc_string_array(&entry->irreversible), "steps"));
    const char *text;
    bool ok;

    vec_each(step, &entry->steps)
        json_array_append_new(doc_at(doc, "steps"), encode_step(step));
    text = arena_printf(&scratch, "%s\n", doc_dump(&scratch, doc));
    ok = file_replace(journal_path(&scratch, entry->id, ".json"), text, strlen(text), 0600, err);
    arena_release(&scratch);
    return ok;
}

static struct entry read_entry(struct arena *arena, const char *id)
{
    const char *path = journal_path(arena, id, ".json");
    struct buf text = { 0 };
    struct error err;
    bool found = file_read(path, &text, &err);
    const json_t *doc = doc_parse(arena, buf_finish(&text, arena));
    int64_t format = doc_integer(doc, "format", 0);
    struct entry entry = {
        .id = id,
        .time = moment_parse(doc_text(doc, "time")),
        .source = doc_text(doc, "source"),
        .user = doc_text(doc, "user"),
        .command = doc_text(doc, "command"),
        .undoes = doc_text(doc, "undoes"),
        .failure = doc_text(doc, "failure"),
        .irreversible = doc_strings(arena, doc, "irreversible"),
        .undone_by = "",
    };
    bool whole = format == JOURNAL_FORMAT;

    while (entry.state < ENTRY_DAMAGED &&
           !streq(doc_text(doc, "state"), entry_state_name(entry.state)))
        entry.state++;
    doc_each(step, doc_at(doc, "steps"))
        whole = whole && decode_step(step, vec_add(arena, &entry.steps));
    if (!whole || entry.state == ENTRY_DAMAGED) {
        entry.state = ENTRY_DAMAGED;
        entry.steps.count = 0;
        entry.failure =
            found ? arena_printf(arena, "%s is %s", path,
                                 format > JOURNAL_FORMAT ? "from a newer gpuadm" : "damaged")
                  : arena_strdup(arena, err.message);
    }
    return entry;
}

static bool list_ids(struct arena *arena, string_list *ids, struct error *err)
{
    const char *folder = journal_path(arena, "", "");
    string_list names = { 0 };

    if (is_folder(folder) && !folder_list(arena, folder, &names, err))
        return false;
    vec_each(name, &names) {
        size_t digits = strspn(*name, DECIMAL_DIGITS);

        if (digits > 0 && digits <= LONGEST_ID && streq(*name + digits, ".json"))
            vec_push(arena, ids, arena_strndup(arena, *name, digits));
    }
    return true;
}

/* Only the newest entry can be under way, and only while a process holds the lock. */
static struct entry read_settled(struct arena *arena, const char *id, bool newest)
{
    struct entry entry = read_entry(arena, id);
    struct error busy;

    if (entry.state == ENTRY_RUNNING && newest) {
        int lock = file_lock(journal_path(arena, "lock", ""), false, &busy);

        if (lock < 0)
            return entry;
        entry = read_entry(arena, id);
        close(lock);
    }
    if (entry.state == ENTRY_RUNNING) {
        entry.state = ENTRY_INCOMPLETE;
        entry.failure = "its process was killed before it finished";
        entry.killed = true;
    }
    return entry;
}

bool journal_read(struct arena *arena, entry_list *entries, struct error *err)
{
    string_list ids = { 0 };

    if (!list_ids(arena, &ids, err))
        return false;
    for (size_t i = 0; i < ids.count; i++)
        vec_push(arena, entries, read_settled(arena, ids.items[i], i + 1 == ids.count));
    /* Newest first, since an undo that was itself undone no longer counts. */
    for (size_t i = entries->count; i-- > 0;) {
        const struct entry *undo = &entries->items[i];

        if (!*undo->undoes || undo->state != ENTRY_DONE || *undo->undone_by)
            continue;
        for (size_t j = 0; j < i; j++)
            if (streq(entries->items[j].id, undo->undoes))
                entries->items[j].undone_by = undo->id;
    }
    return true;
}

bool journal_unfinished(struct arena *arena, struct entry *entry)
{
    string_list ids = { 0 };
    struct error ignored;

    if (!list_ids(arena, &ids, &ignored) || ids.count == 0)
        return false;
    *entry = read_settled(arena, ids.items[ids.count - 1], true);
    return entry->killed;
}

int journal_begin(struct arena *arena, struct entry *entry, struct error *err)
{
    int lock = folder_make(journal_path(arena, "", ""), err)
                   ? file_lock(journal_path(arena, "lock", ""), true, err)
                   : -1;
    string_list ids = { 0 };
    int64_t newest = 0;

    if (lock >= 0 && !list_ids(arena, &ids, err)) {
        close(lock);
        return -1;
    }
    if (ids.count > 0)
        parse_integer(ids.items[ids.count - 1], &newest);
    entry->id = arena_printf(arena, "%lld", (long long)newest + 1);
    return lock;
}
