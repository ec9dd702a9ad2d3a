/* A command is one table row. It returns a plan or a report and never prints. */
#pragma once

#include "core/change/plan.h"
#include "forms/form.h"
#include "tui/report/report.h"

/* One use of a command. */
struct call {
    struct arena *arena;
    const struct command *command; /* NULL if the line names none */
    value_list values;             /* of the command's form */
    value_list options;            /* of option_form */

    /*
     * Set by call_bind; NULL for COMMAND_OFFLINE. While the command runs, `cluster` is a fork: its
     * `snapshot`, or for a change the plan's `after`. So no load or watch frees what it has found.
     */
    struct source *source;
    const struct cluster *cluster;
    struct cluster *snapshot;
    struct metrics_options configured_metrics; /* by the settings */
    const char *namespace;                     /* from -n, or NULL */
    label_map facts;  /* set by a prefill: what the form's `when` conditions need besides fields */
    bool interactive; /* in the console, where slow work belongs in a report's `more` */

    bool preview; /* for the pane that follows the cursor or a trial, so it does nothing slow */
};

enum command_flag {
    COMMAND_OFFLINE = 1,          /* needs no source, so no kubeconfig either */
    COMMAND_ALONE = 2,            /* a change that scripts cannot hold */
    COMMAND_ACTS = 4,             /* a query with an effect, so the console runs it just once */
    COMMAND_CLUSTER_OPTIONAL = 8, /* goes on without a kubeconfig, or a server that answers */
    COMMAND_LOCAL = 16,           /* concerns files alone, so no kubeconfig is read */
    COMMAND_RUNS = 32, /* ends in an external command, so it is refused under --demo and --from */
    COMMAND_ONE_PROJECT = 64, /* asked about one namespace, it needs nothing of the others */
    COMMAND_MEASURES = 128,   /* it starts with call_measure, and can do without */
};

enum switching { SWITCH_OFF, SWITCH_ON, SWITCH_TOGGLE };

/* Tables of these end with a NULL name. */
struct command {
    const char *name; /* "profile create", or "undo" */
    const char *summary;
    const struct field *form;
    kind_set needs; /* loaded before it runs; call_load adds more */
    /* One of these two; with both, it is a change only under --create, --dry-run or --emit. */
    bool (*query)(const struct call *call, struct report *report, struct error *err);
    bool (*change)(const struct call *call, struct plan *plan, struct error *err);
    /* Optional: what a dialog starts with, given the operands. Use call_offer. */
    bool (*prefill)(struct call *call, struct error *err);
    /* For its FIELD_DEPENDENT field, if it has one: what that can be, given the values so far. */
    string_list (*suggest)(const struct call *call);
    unsigned flags;
    const char *online_with; /* a switch with which a COMMAND_OFFLINE needs a source after all */
    kind_set names_need;     /* if set, all that a list needs under -o name */
    /* Arguments, for commands that share their functions. */
    const struct catalog_type *catalog;
    enum switching switching;
};

extern const struct command profile_commands[], toleration_commands[], image_commands[],
    runtime_commands[], compatibility_commands[], queue_commands[], simulate_commands[],
    node_commands[], overview_commands[], get_commands[], why_commands[], action_commands[],
    trouble_commands[], pod_commands[], event_commands[], manifest_commands[], history_commands[],
    replay_commands[], lsf_commands[], determined_commands[], snapshot_commands[],
    export_commands[], demo_commands[], completion_commands[], help_commands[], share_commands[];
/* Completion scripts call it. It is in no list. */
extern const struct command complete_command;

/* All commands, in the order of the help. NULL past the last. */
const struct command *command_at(size_t index);
/* NULL if the line starts with no command's name. */
const struct command *command_of_line(const char *line);
/* NULL if there is none of exactly that name. */
const struct command *command_find(const char *name);
/* The words of commands that can follow `prefix`, which is empty or ends with a space. */
string_list command_words_after(struct arena *arena, const char *prefix);

/*
 * Reads a command line into a call that lives in `arena`. Required fields may still be missing.
 * Even on failure `options` holds what could be read of them, so that -o is honoured.
 */
bool call_parse(struct arena *arena, const string_list *words, struct call *call,
                struct error *err);
/* Where reading the start of a line has got to. */
struct parser {
    struct call *call;
    const char *prefix;          /* the command's words so far, each followed by a space */
    bool operands_only;          /* after "--" */
    const struct field *awaited; /* the flag that the words end in, if its value is still to come */
};

/* The same for a line that is still being typed: faults are passed over. */
struct parser call_parse_start(struct arena *arena, const string_list *words, struct call *call);
/* Appends as many of the operands as the line takes: one if it ends in a flag that needs a value.
 */
void append_operands(struct arena *arena, string_list *words, const string_list *operands);
/* The command's field or the option that a flag means, or NULL. */
const struct field *call_flag(const struct call *call, const char *word);

bool call_changes(const struct call *call);
/* The name of the first option that is not in the NULL-ended `allowed`; NULL if there is none. */
const char *call_stray_option(const struct call *call, const char *const *allowed);
/* Ties the call to a source, which may be NULL. Its own -n wins over `namespace`. */
bool call_bind(struct call *call, struct source *source, const char *namespace, struct error *err);

/* These check that the form is complete, and run the command on what has been loaded. */
bool call_query(struct call *call, struct report *report, struct error *err);
/* Runs the command's prefill, which it must have. */
bool call_prefill(struct call *call, struct error *err);
/* Also applies the call's own --confirm and --allow, and adds its line to the plan's. */
bool call_change(struct call *call, struct plan *plan, struct error *err);
/* Reads --allow and --force. */
bool call_waivers(const struct call *call, struct waivers *waivers, struct error *err);
/* Applies each --confirm; fails on one that matches none of the deletes that still wait. */
bool call_confirm(const struct call *call, struct plan *plan, struct error *err);

/* The command's words, with -n but without other options. */
string_list call_words(const struct call *call);
/* Puts the flag or the field that an error is about before its message. */
void call_explain(const struct call *call, struct error *err);

/* For commands. */
/* Loads more than the command `needs`. The console follows those kinds from then on, and makes do
 * with them when stale. */
bool call_load(const struct call *call, kind_set kinds, struct error *err);
/* The same for KIND_OTHER: see source_load_owners. */
bool call_load_owners(const struct call *call, struct owner_scope *scope, struct error *err);
/* Learns whether admission adds tolerations for devices, if a profile depends on that. */
void call_probe_admission(const struct call *call);
/* In `unknown`, in place of a kind. */
#define UNREAD_METRICS "GPU use"
/*
 * Gives the call's cluster metrics, and tells `report`, unless that is NULL, if they are lacking.
 * With a window it waits for them. With 0 it takes what the console has, or waits only briefly.
 */
void call_measure(const struct call *call, struct report *report, int64_t window_ms);
/* How long "briefly" is. */
int64_t call_metrics_patience(const struct call *call);
/* cluster_now, after loading what that reads of a dump. */
timestamp_ms call_now(const struct call *call);
/* A diagnoser whose clock is that one, for a command that does not load all KINDS_DIAGNOSIS. */
struct diagnoser *call_diagnoser(const struct call *call);
bool call_given(const struct call *call, const char *field);
/* A field's value, or else its `initial`, which it must have. */
const char *call_text(const struct call *call, const char *field);
int64_t call_number(const struct call *call, const char *field);
/* Whether something that is `enabled` now should be so after the command's `switching`. */
bool call_enables(const struct call *call, bool enabled);
/* Whether -n admits an object of this namespace. */
bool call_covers(const struct call *call, const char *namespace);
/* Where a new dashboard object goes: -n, else the dashboard's namespace. NULL if unclear. */
const char *call_home(const struct call *call, struct error *err);
/* Adds a value for a dialog to start with. */
void call_offer(struct call *call, const char *field, const char *text);
/* Tells a dialog a fact. If it has a field of that name, the fact is what leaving it empty means.
 */
void call_tell(struct call *call, const char *fact, const char *text);
/* The first given field that does not apply with this fact; NULL if all do. */
const struct field *call_misfit(const struct call *call, const char *fact, const char *text);
/* Replaces the map at `path` by the KEY=VALUE pairs of a repeated field, if it was given. */
bool call_fill_map(const struct call *call, const char *field, json_t *doc, const char *path,
                   struct error *err);
