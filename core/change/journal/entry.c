#include "core/change/journal/entry.h"

#include "core/base/file.h"
#include "core/change/local.h"
#include "core/encoding/json_scan.h"

enum { ENTRY_FORMAT = 2 };

/* A summary passes over the objects' contents, which are nearly all of a file. */
static const struct field_mask name_mask[] = { { "name" }, { "namespace" }, { 0 } };
static const struct field_mask state_mask[] = {
    { "apiVersion" }, { "kind" }, { "metadata", name_mask }, { "path" }, { "run" }, { 0 },
};
static const struct field_mask summary_mask[] = {
    { "before", state_mask }, { "after", state_mask }, { "steps", summary_mask }, { "*" }, { 0 },
};

const char *entry_state_name(enum entry_state state)
{
    static const char *const names[] = { "running", "done", "failed", "incomplete", "damaged" };

    return names[state];
}

/* Takes over `record`. */
static void add_line(struct buf *out, json_t *record)
{
    struct arena scratch = { 0 };

    buf_puts(out, doc_dump(&scratch, arena_json(&scratch, record)));
    buf_putc(out, '\n');
    arena_release(&scratch);
}

void entry_encode_plan(struct buf *out, const struct entry *entry)
{
    struct arena scratch = { 0 };

    add_line(out,
             json_pack("{si ss so so so so* ss so sI}", "format", ENTRY_FORMAT, "time",
                       timestamp_format(&scratch, entry->time), "source", doc_string(entry->source),
                       "user", doc_string(entry->user), "command", doc_string(entry->command),
                       "reason", *entry->reason ? doc_string(entry->reason) : NULL, "undoes",
                       entry->undoes, "irreversible", doc_string_array(&entry->irreversible),
                       "stepCount", (json_int_t)entry->steps.count));
    vec_each(step, &entry->steps)
        add_line(out, json_pack("{ss sO* sO*}", "type", step->type->name, "before", step->before,
                                "after", step->after));
    arena_release(&scratch);
}

void entry_encode_progress(struct buf *out, const struct entry *entry, const struct step *saved)
{
    for (size_t i = 0; i < entry->steps.count; i++) {
        const struct step *step = &entry->steps.items[i];
        json_t *before = step->before != saved[i].before ? step->before : NULL;
        json_t *after = step->after != saved[i].after ? step->after : NULL;

        if (before || after || step->status != saved[i].status)
            add_line(out,
                     json_pack("{sI ss sO* sO*}", "step", (json_int_t)i, "status",
                               step_status_name(step->status), "before", before, "after", after));
    }
    if (entry->state != ENTRY_RUNNING)
        add_line(out, json_pack("{ss so}", "state", entry_state_name(entry->state), "failure",
                                doc_string(entry->failure)));
}

/* Takes the status and the states that the record holds. A status that is not known is unknown. */
static void decode_progress(const json_t *record, struct step *step)
{
    const char *status = text_or(doc_text(record, "status"), step_status_name(STEP_PLANNED));

    step->status = STEP_PLANNED;
    while (step->status < STEP_UNKNOWN && !streq(status, step_status_name(step->status)))
        step->status++;
    if (json_is_object(doc_at(record, "before")))
        step->before = doc_at(record, "before");
    if (json_is_object(doc_at(record, "after")))
        step->after = doc_at(record, "after");
}

static void decode_state(const json_t *record, struct entry *entry)
{
    entry->state = ENTRY_RUNNING;
    while (entry->state < ENTRY_DAMAGED &&
           !streq(doc_text(record, "state"), entry_state_name(entry->state)))
        entry->state++;
    entry->failure = doc_text(record, "failure");
}

/* Gives the step its target. False if it lacks what its type needs. */
static bool complete_step(struct step *step)
{
    const struct step_type *type = step->type;
    const json_t *state = step->before ? step->before : step->after;

    if (!type || type->creates != !step->before || type->deletes != !step->after)
        return false;
    step->target = target_of_state(state);
    if (type->local)
        return *step->target.name && !doc_at(state, "apiVersion");
    return step->target.kind != NULL;
}

/* Format 1 did not record it. */
static const struct step_type *infer_type(const struct step *step)
{
    bool is_object = doc_at(step->before ? step->before : step->after, "apiVersion") != NULL;

    if (!is_object && doc_at(step->after, "run"))
        return &step_run;
    if (!step->before)
        return is_object ? &step_create : &step_create_file;
    if (!step->after)
        return is_object ? &step_delete : &step_delete_file;
    return is_object ? &step_update : &step_update_file;
}

static void decode_format_1(struct arena *arena, const json_t *doc, struct entry *entry)
{
    decode_state(doc, entry);
    doc_each(record, doc_at(doc, "steps")) {
        struct step *step = vec_add(arena, &entry->steps);

        decode_progress(record, step);
        step->type = infer_type(step);
    }
}

static json_t *parse(struct arena *arena, const char *text, enum entry_detail detail)
{
    json_t *projected =
        detail == ENTRY_SUMMARY ? json_parse_masked(text, strlen(text), summary_mask) : NULL;

    return projected ? arena_json(arena, projected) : doc_parse(arena, text);
}

/* Cuts off the next line. NULL if there is no whole one, as after a kill within a write. */
static const char *take_line(char **text)
{
    char *line = *text, *end = strchr(line, '\n');

    if (!end)
        return NULL;
    *end = '\0';
    *text = end + 1;
    return line;
}

static bool decode_record(struct arena *arena, const json_t *record, struct entry *entry)
{
    int64_t index = doc_integer(record, "step", -1);

    if (doc_at(record, "type")) {
        struct step *step = vec_add(arena, &entry->steps);

        step->type = step_type_find(doc_text(record, "type"));
        decode_progress(record, step);
    } else if (doc_at(record, "state")) {
        decode_state(record, entry);
    } else if (index >= 0 && (size_t)index < entry->steps.count) {
        decode_progress(record, &entry->steps.items[index]);
    } else {
        return false;
    }
    return true;
}

static bool decode_format_2(struct arena *arena, const json_t *header, char *text,
                            enum entry_detail detail, struct entry *entry)
{
    for (const char *line; (line = take_line(&text));)
        if (!decode_record(arena, parse(arena, line, detail), entry) && *text)
            return false;
    return (int64_t)entry->steps.count == doc_integer(header, "stepCount", -1);
}

/* Returns the header, or NULL. */
static const json_t *decode(struct arena *arena, char *text, enum entry_detail detail,
                            struct entry *entry)
{
    char *rest = text;
    const json_t *header = parse(arena, text_or(take_line(&rest), ""), detail);
    bool whole = false;

    /* Format 1 is any JSON text, so it need not be one whole line. */
    if (!header) {
        if (rest > text)
            rest[-1] = '\n';
        header = parse(arena, text, detail);
    }
    if (doc_integer(header, "format", 0) == 1) {
        decode_format_1(arena, header, entry);
        whole = true;
    } else if (doc_integer(header, "format", 0) == ENTRY_FORMAT) {
        whole = decode_format_2(arena, header, rest, detail, entry);
    }
    vec_each(step, &entry->steps)
        whole = whole && complete_step(step);
    if (!whole)
        entry->state = ENTRY_DAMAGED;
    return header;
}

struct entry entry_read(struct arena *arena, const char *path, enum entry_detail detail)
{
    struct arena scratch = { 0 };
    struct entry entry = { .failure = "", .undone_by = "" };
    struct buf text = { 0 };
    struct error err;
    bool found = file_read(path, &text, &err);
    const json_t *header;

    buf_puts(&text, "");
    header = decode(detail == ENTRY_SUMMARY ? &scratch : arena, text.data, detail, &entry);
    entry.time = timestamp_parse(doc_text(header, "time"));
    entry.source = doc_keep(arena, header, "source");
    entry.user = doc_keep(arena, header, "user");
    entry.command = doc_keep(arena, header, "command");
    entry.reason = doc_keep(arena, header, "reason");
    entry.undoes = doc_keep(arena, header, "undoes");
    entry.irreversible = doc_strings(arena, header, "irreversible");
    if (!found)
        entry.failure = err.message;
    else if (entry.state == ENTRY_DAMAGED)
        entry.failure = arena_printf(
            &scratch, "%s is %s", path,
            doc_integer(header, "format", 0) > ENTRY_FORMAT ? "from a newer gpuadm" : "damaged");
    entry.failure = arena_strdup(arena, entry.failure);
    if (entry.state == ENTRY_DAMAGED)
        entry.steps.count = 0;
    entry.local = steps_are_local(&entry.steps);
    entry.ran_command = steps_run_command(&entry.steps);
    if (detail == ENTRY_SUMMARY)
        entry.steps = (step_list){ 0 };
    buf_release(&text);
    arena_release(&scratch);
    return entry;
}
