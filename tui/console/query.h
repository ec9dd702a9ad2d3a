/* A command for a job to run, with the memory that holds its answer. */
#pragma once

#include "tui/cli/command.h"

struct console;

struct query {
    struct arena arena; /* holds the query itself */
    struct call call;   /* without a command, only `source` is set */
    struct report *report;
    bool answered;      /* by query_run: the report is fit to show */
    struct error error; /* if it is not; ERROR_NONE while what it needs is still loading */
    void *owner;        /* for the job's own use */
    struct query *next_discarded;
};

/* With an empty report. Give it to query_discard in the end. */
struct query *query_new(struct console *console, void *owner);
/* Gives it a command. If the words are not one, query_run does nothing and `error` says why. */
void query_prepare(struct console *console, struct query *query, const string_list *words);
/* A worker_function for a query. It starts following what the command needs. */
void query_run(void *context);

/* `query` may be NULL. It stays valid until the next job starts. */
void query_discard(struct console *console, struct query *query);
/* A worker_function for the console, since a large report takes a while to free. */
void free_discarded_queries(void *context);
