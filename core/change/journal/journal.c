#include "core/change/journal/journal.h"

#include "core/base/file.h"

#include <unistd.h>

enum { LONGEST_ID = 15 };

static const char *journal_path(struct arena *arena, const char *name)
{
    return arena_printf(arena, "%s/journal/%s", state_folder(arena), name);
}

/* Every format has this name, so that no version of gpuadm gives an id twice. */
static const char *entry_path(struct arena *arena, const char *id)
{
    return journal_path(arena, arena_printf(arena, "%s.json", id));
}

static bool list_ids(struct arena *arena, string_list *ids, struct error *err)
{
    const char *folder = journal_path(arena, "");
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

bool journal_open(struct arena *arena, struct journal_reader *reader, struct error *err)
{
    *reader = (struct journal_reader){ arena };
    if (!list_ids(arena, &reader->ids, err))
        return false;
    reader->unread = reader->ids.count;
    return true;
}

/* Only the newest entry can be under way, and only while a process holds the lock. */
static struct entry read_summary(struct arena *arena, const char *path, bool newest)
{
    struct entry entry = entry_read(arena, path, ENTRY_SUMMARY);
    struct error busy;

    if (entry.state == ENTRY_RUNNING && newest) {
        int lock = file_lock(journal_path(arena, "lock"), false, &busy);

        if (lock < 0)
            return entry;
        entry = entry_read(arena, path, ENTRY_SUMMARY);
        close(lock);
    }
    if (entry.state == ENTRY_RUNNING) {
        entry.state = ENTRY_INCOMPLETE;
        entry.failure = "its process was killed before it finished";
        entry.killed = true;
    }
    return entry;
}

const struct entry *journal_next(struct journal_reader *reader)
{
    struct arena scratch = { 0 };
    bool newest = reader->unread == reader->ids.count;
    const char *id, **undone_by;
    struct entry *entry;

    if (reader->unread == 0)
        return NULL;
    id = reader->ids.items[--reader->unread];
    entry = arena_new(reader->arena, struct entry);
    *entry = read_summary(reader->arena, entry_path(&scratch, id), newest);
    entry->id = id;
    /* An undo that was itself undone no longer counts. */
    if ((undone_by = map_get(&reader->undone_by, id)))
        entry->undone_by = *undone_by;
    else if (*entry->undoes && entry->state == ENTRY_DONE)
        *map_put(reader->arena, &reader->undone_by, entry->undoes) = id;
    arena_release(&scratch);
    return entry;
}

const struct entry *journal_find(struct arena *arena, const char *id, struct error *err)
{
    struct journal_reader reader;

    if (!journal_open(arena, &reader, err))
        return NULL;
    for (const struct entry *entry; (entry = journal_next(&reader));)
        if (streq(entry->id, id))
            return entry;
    error_set(err, ERROR_NOT_FOUND, "", "the history has no entry \"%s\"", id);
    return NULL;
}

const struct entry *journal_read_steps(struct arena *arena, const struct entry *summary)
{
    struct entry whole = entry_read(arena, entry_path(arena, summary->id), ENTRY_WITH_STEPS);
    struct entry *entry = arena_new(arena, struct entry);

    *entry = *summary;
    entry->steps = whole.steps;
    /* A summary does not look inside the objects. */
    if (whole.state == ENTRY_DAMAGED) {
        entry->state = whole.state;
        entry->failure = whole.failure;
    }
    return entry;
}

void journal_unlock(struct journal_writer *writer)
{
    if (writer->locked)
        close(writer->lock);
    writer->locked = false;
}

static void unlock(void *writer)
{
    journal_unlock(writer);
}

bool journal_lock(struct arena *arena, struct journal_writer *writer, struct error *err)
{
    struct arena scratch = { 0 };
    const char *folder = journal_path(&scratch, "");

    writer->lock =
        folder_make(folder, err) ? file_lock(journal_path(&scratch, "lock"), false, err) : -1;
    writer->locked = writer->lock >= 0;
    if (writer->locked) {
        arena_defer(arena, unlock, writer);
        folder_remove_drafts(folder);
    }
    arena_release(&scratch);
    return writer->locked;
}

static void note_saved(struct journal_writer *writer, const struct entry *entry, size_t length)
{
    writer->length += length;
    for (size_t i = 0; i < entry->steps.count; i++)
        writer->saved[i] = entry->steps.items[i];
}

bool journal_create(struct arena *arena, struct journal_writer *writer, struct entry *entry,
                    struct error *err)
{
    string_list ids = { 0 };
    struct buf text = { 0 };
    int64_t newest = 0;
    bool ok;

    if (!list_ids(arena, &ids, err))
        return false;
    if (ids.count > 0)
        parse_integer(ids.items[ids.count - 1], &newest);
    entry->id = arena_printf(arena, "%lld", (long long)newest + 1);
    writer->path = entry_path(arena, entry->id);
    writer->saved = arena_alloc(arena, entry->steps.count, sizeof(*writer->saved));
    entry_encode_plan(&text, entry);
    ok = file_replace(writer->path, text.data, text.length, 0600, err);
    note_saved(writer, entry, text.length);
    buf_release(&text);
    return ok;
}

bool journal_append(struct journal_writer *writer, const struct entry *entry, struct error *err)
{
    struct buf text = { 0 };
    bool ok;

    entry_encode_progress(&text, entry, writer->saved);
    ok = file_append(writer->path, writer->length, buf_text(&text), text.length, err);
    if (ok)
        note_saved(writer, entry, text.length);
    buf_release(&text);
    return ok;
}
