/* The ways to open each kind of panel. */
#pragma once

#include "tui/commands/open.h"
#include "tui/console/console.h"

/* The default keys. A keymap adds a group for each view, and one that opens the views. */
extern const struct key_group table_keys, global_keys, universal_keys, dialog_keys, review_keys,
    editor_keys, prompt_keys, fix_keys;
#define TAB_KEYS "tabs"

/* Closes all panels and opens this view. */
void open_view(struct console *console, const struct view_type *view);
/* The same with another line in place of its list, and another title. */
void open_view_of(struct console *console, const struct view_type *view, const string_list *words,
                  const char *title);
/* The same with the view that is open. */
void reopen_view(struct console *console);
/* Sets the filter of a view that has just been opened. */
void filter_view(struct console *console, const char *text);

/* Runs a command line: a change goes to its review, a report opens, missing fields ask for a
 * dialog. */
void run_words(struct console *console, const string_list *words, bool dialog_first);
/* The same for the line that a dialog has made, which needs no other. */
void run_form(struct console *console, const string_list *words);
void run_line(struct console *console, const char *line);
/* Parses and binds a command line, for the console's source and namespace. */
bool prepare_call(struct console *console, struct arena *arena, const string_list *words,
                  struct call *call, struct error *err);

struct dialog_start {
    const char *field;    /* the name of the one to start at, or NULL */
    const char *question; /* if set, it is the title, and only that field is asked for */
    bool incomplete;      /* it starts at what the line lacks */
};

/* These copy what they are given. `view` may be NULL. */
void push_view(struct console *console, const struct view_type *view, const string_list *words,
               const char *title);
void push_report(struct console *console, const string_list *words);
void push_dialog(struct console *console, const string_list *words, struct dialog_start start);
void push_review(struct console *console, const string_list *words);
void push_fixes(struct console *console, const fix_list *fixes);
/* Shows the whole object as YAML. */
void push_object(struct console *console, struct target target);
/* Shows the page that `fill` writes. */
void push_page(struct console *console, const char *title,
               void (*fill)(struct page *page, const void *context), const void *context);

/* Called to save. On true it must have closed the editor; on false `err` is shown there. */
typedef bool editor_save(struct console *console, void *context, struct error *err);
/* `text` is borrowed and edited in place, so that nothing typed is lost when the editor closes. */
void push_editor(struct console *console, const char *title, struct line_edit *text,
                 editor_save *save_text, void *context);

key_handler show_help, show_prompt;
/* These take an index: into view_types, and into the actions of the panel's view. */
key_handler open_tab, run_view_action;

/* Adds the binding's line of the help, if it has a key. */
void describe_binding(struct page *page, const struct binding *binding);
