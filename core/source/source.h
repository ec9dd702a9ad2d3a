/* Where objects come from and go to: an API server, files, or the demo cluster. */
#pragma once

#include "core/model/cluster.h"
#include "core/source/files/manifest.h"
#include "core/source/metrics/options.h"

struct source_options {
    const char *kubeconfig, *context; /* NULL for kubectl's defaults */
    const char *namespace;            /* tried for kinds that may not be listed cluster-wide */
    const char *only_namespace; /* if set, a server is asked about no other, as if none existed */
    const char *impersonate;
    const char *scheduler_config; /* a file, or NULL */
    string_list from, kustomize;
    bool demo;
    bool leaves_no_trace; /* only reads, so the demo is not copied to the state folder */
    int64_t timeout_ms;   /* how long the server may stay silent; 0 for the default */
    struct metrics_options metrics;

    struct poller *poller; /* to wait together with others; if NULL, a server gets its own */
    /* Called, if set, now and then during a long load or wait; false ends a wait for a server. */
    bool (*progress)(void *context, size_t objects);
    /* Called, if set, before (true) and after (false) a program that needs the terminal. */
    void (*lend_terminal)(void *context, bool lent);
    void *context_of_hooks;
};

enum source_type { SOURCE_LIVE, SOURCE_FILES, SOURCE_DEMO };
enum freshness { FRESHNESS_LOADING, FRESHNESS_CURRENT, FRESHNESS_STALE };
enum write_verb { WRITE_CREATE, WRITE_PATCH, WRITE_DELETE, WRITE_EVICT };

struct write {
    enum write_verb verb;
    struct target target;
    const char *api_version;
    const json_t *body;                 /* the object, or a merge patch */
    const char *uid, *resource_version; /* preconditions of a patch or delete; "" for none */
    bool dry_run;
    bool lenient; /* unknown fields draw a warning instead of a refusal */
};

struct source {
    const struct source_ops *ops;
    enum source_type type;
    struct arena arena;
    struct source_options options;
    const char *label;    /* for people: the context, "demo" or the files */
    const char *identity; /* for the journal: the server's URL, or "demo" */
    const char *host;     /* a server's, with its port if that is not a usual one; else NULL */
    const char *user;     /* "" if there is none */
    struct cluster cluster;
    bool has_snapshot; /* among its files, so objects may lack what snapshot_scrub removes */
    struct metrics_reader *metrics; /* NULL until any are asked for: see metrics/metrics.h */
    string_list warnings;           /* from the server; whoever shows them empties the list */

    enum freshness freshness;
    bool watched;         /* source_follow has started watches */
    int64_t loaded_at;    /* the end of the latest load, in clock_ticks */
    size_t objects_read;  /* by the lists under way */
    struct error trouble; /* why it is stale */
};

/* What to call the cluster. */
static inline const char *source_name(const struct source *source)
{
    return text_or(source->host, source->label);
}

/* Which objects of KIND_OTHER to read from a server. */
struct owner_scope {
    const char *namespace; /* NULL for all */
    const char *kind_word; /* a kind as the user typed it, to read whether or not it owns anything;
                              or NULL */
    bool kind_is_served;   /* the answer: the server has a kind of that name */
};

/* What each source implements; the source_ functions below state the contracts. */
struct source_ops {
    bool (*load)(struct source *source, kind_set kinds, struct error *err);
    json_t *(*fetch)(struct source *source, struct arena *arena, struct target target,
                     struct error *err);
    /* For a source that answers at once: see request.h. */
    json_t *(*write)(struct source *source, struct arena *arena, const struct write *write,
                     struct error *err);
    bool (*visit)(struct source *source, const struct manifest_reader *reader, struct error *err);
    bool (*load_owners)(struct source *source, struct owner_scope *scope,
                        struct error *err);                /* optional */
    void (*follow)(struct source *source, kind_set kinds); /* optional */
    bool (*advance)(struct source *source, int *wait_ms);  /* optional */
    void (*close)(struct source *source);                  /* optional */
};

enum { PROGRESS_MS = 200 };
/*
 * For those functions: calls the progress hook that often. `*due` starts as 0, and belongs to one
 * piece of work. Fails with ERROR_INTERRUPTED if the hook ends it.
 */
bool source_may_go_on(const struct source *source, int64_t *due, struct error *err);
/* Calls the source's own `visit`, and reports its progress. */
bool source_visit_counting(struct source *source, const struct manifest_reader *reader,
                           struct error *err);

/* Contacts no server yet. NULL on failure; close the result with source_close. */
struct source *source_open(const struct source_options *options, struct error *err);
/* Stands in where there is no cluster: every kind is unreadable, for this reason. */
struct source *source_absent(const struct error *why);
/* Marks those of the kinds that a failed load left out as unreadable. */
void source_give_up(struct source *source, kind_set kinds, const struct error *why);
/* The Kubernetes version, such as "v1.34.3", from the server or else a node; "" if unknown. */
const char *source_version(struct source *source, struct arena *arena);
void source_close(struct source *source);

/*
 * Reads into `cluster` those of the kinds that it lacks or that are stale. A kind that is
 * forbidden or not installed is no failure: its store says so.
 */
bool source_load(struct source *source, kind_set kinds, struct error *err);
/*
 * Reads KIND_OTHER, which source_load leaves out on a server: the owners of the workloads that are
 * loaded, and theirs. One that may not be read is no failure, and is there as `unread`.
 */
bool source_load_owners(struct source *source, struct owner_scope *scope, struct error *err);
/* Reads again all the kinds that were read, unless watches keep them up to date. */
bool source_reload(struct source *source, struct error *err);
/* Loads the reader's kinds, and hands it each of their objects whole.  */
bool source_visit(struct source *source, const struct manifest_reader *reader, struct error *err);
/* The whole object as it is now, owned by `arena`. NULL, with ERROR_NOT_FOUND if it is gone. */
json_t *source_fetch(struct source *source, struct arena *arena, struct target target,
                     struct error *err);
/* The same, but content with what `cluster` holds if that is whole. */
json_t *source_whole(struct source *source, struct arena *arena, struct target target,
                     struct error *err);

/* Keeps these kinds up to date from now on, a slice at a time, within source_advance. */
void source_follow(struct source *source, kind_set kinds);
/*
 * Applies a slice of what the poller has received, and lowers `*wait_ms` to when more is due. True
 * if a backlog remains: the caller then leaves the poller alone, which bounds our memory.
 */
bool source_advance(struct source *source, int *wait_ms);
