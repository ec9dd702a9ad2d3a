/* The ways to open each kind of panel. */
#pragma once

#include "tui/console/console.h"

/* Keys that work in every panel, and in every panel that is not modal. */
extern const struct binding universal_bindings[], console_bindings[];

/* Closes all panels and opens this view. */
void open_view(struct console *console, const struct view_type *view);
void push_view(struct console *console, const struct view_type *view);

/* Runs a command line: a change goes to its review, a report opens, missing fields ask for a
 * dialog. */
void run_words(struct console *console, const string_list *words, bool dialog_first);
void run_line(struct console *console, const char *line);
/* Parses and binds a command line, for the console's source and namespace. */
bool prepare_call(struct console *console, struct arena *arena, const string_list *words,
                  struct call *call, struct error *err);

/* These copy what they are given. */
void push_report(struct console *console, const string_list *words);
void push_dialog(struct console *console, const string_list *words);
void push_review(struct console *console, const string_list *words);
/* Shows the page that `fill` writes. */
void push_page(struct console *console, const char *title,
               void (*fill)(struct page *page, const void *context), const void *context);
void push_prompt(struct console *console);

/* Called to save. On true it must have closed the editor; on false `err` is shown there. */
typedef bool editor_save(struct console *console, void *context, struct error *err);
/* `text` is borrowed and edited in place, so that nothing typed is lost when the editor closes. */
void push_editor(struct console *console, const char *title, struct line_edit *text,
                 editor_save *save_text, void *context);

/* The view's actions, less those that write if the console is read-only. NULL past the last. */
const struct action *view_action(const struct console *console, const struct view_type *view,
                                 size_t index);
/* Adds "KEY word" to the hint bar. */
void add_hint(struct page *hints, int key, const char *word);
/* The prompt's own commands, for the help. */
void describe_prompt(struct page *page);
/* One line of the help. */
void describe_key(struct page *page, const char *keys, const char *meaning);
