/* write FOLDER: `make docs`. The pages that are drawn from the program's own tables. */
#include "core/base/file.h"
#include "forms/general_forms.h"
#include "tui/cli/help.h"
#include "tui/console/keymap.h"

#include <stdio.h>
#include <stdlib.h>

#define NOTICE "Written by `make docs` from the program's tables; edit those instead."
#define MAN_DATE "2026-12-25"

static const struct definition variables[] = {
    { "KUBECONFIG", "The kubeconfig files, found and merged as kubectl does it" },
    { "XDG_STATE_HOME", "Holds the state folder; by default ~/.local/state" },
    { "XDG_CONFIG_HOME", "Holds the configuration folder; by default ~/.config" },
    { "NO_COLOR", "If set, nothing is coloured" },
    { "VISUAL, EDITOR", "The editor that the console can hand YAML to" },
    { "LSF_ENVDIR", "The folder of lsf.conf, unless --envdir names it" },
    { 0 },
};

static const struct definition files[] = {
    { "$XDG_STATE_HOME/gpuadm/",
      "The journal that `history` and `undo` read, and the demo's copy" },
    { "$XDG_CONFIG_HOME/gpuadm/", "Settings and themes" },
    { "PREFIX/share/doc/gpuadm/", "The manual, and roles for reading and for administering" },
    { 0 },
};

static struct arena arena;

static const char *full_meaning(const struct field *field)
{
    return arena_printf(&arena, "%s%s", field_meaning(&arena, field), field_remark(&arena, field));
}

/* Text between backquotes comes out bold. */
static const char *roff(const char *text)
{
    struct buf out = { 0 };
    bool bold = false;

    buf_puts(&out, *text == '.' || *text == '\'' ? "\\&" : "");
    for (; *text; text++) {
        if (*text == '`')
            buf_puts(&out, (bold = !bold) ? "\\fB" : "\\fR");
        else if (*text == '-' || *text == '\\' || *text == '~')
            buf_puts(&out, *text == '-' ? "\\-" : *text == '~' ? "\\(ti" : "\\e");
        else
            buf_putc(&out, *text);
    }
    return buf_finish(&out, &arena);
}

/* Source lines are kept short, as mandoc's lint asks. */
static void man_text(struct buf *out, const char *text)
{
    string_list words = strings_split(&arena, text, ' ');
    size_t column = 0;
    const char *whole;
    struct buf lines = { 0 };

    vec_each(word, &words) {
        bool breaks = column > 0 && column + strlen(*word) > 60 && !strchr(".'", **word);

        buf_printf(&lines, "%s%s", breaks ? "\n" : column ? " " : "", *word);
        column = (breaks ? 0 : column) + strlen(*word) + 1;
    }
    whole = buf_finish(&lines, &arena);
    buf_printf(out, "%s\n", roff(whole));
}

static void man_item(struct buf *out, const char *term, const char *meaning)
{
    buf_printf(out, ".TP\n\\fB%s\\fR\n", roff(term));
    man_text(out, meaning);
}

static void man_section(struct buf *out, const char *title, const struct definition *items)
{
    buf_printf(out, ".SH %s\n", title);
    for (; items->term; items++)
        man_item(out, items->term, items->meaning);
}

static void man_form(struct buf *out, const struct field *form)
{
    for (; form && form->name; form++)
        man_item(out, field_usage(&arena, form), full_meaning(form));
}

static void write_man_page(struct buf *out)
{
    const struct command *command;

    buf_puts(out, ".\\\" " NOTICE "\n"
                  ".TH GPUADM 1 " MAN_DATE " \"gpuadm " GPUADM_VERSION "\"\n.nh\n.ad l\n"
                  ".SH NAME\ngpuadm \\- administer a GPU cluster, simulating each change first\n"
                  ".SH SYNOPSIS\n");
    for (const struct definition *way = help_invocations; way->term; way++)
        man_item(out, arena_printf(&arena, "gpuadm %s", way->term), way->meaning);
    buf_puts(out, ".SH DESCRIPTION\n");
    man_text(out, "gpuadm manages the accelerator profiles, tolerations, notebook images, serving "
                  "runtimes, nodes and queues of a cluster that runs OpenShift AI or Kubernetes, "
                  "and says why a workload is stuck. Before it commits a change, it simulates the "
                  "scheduler and shows what the change will break. `undo` reverses a change.");
    buf_puts(out, ".PP\n");
    man_text(out, "Without a command it opens the console, where `?` lists the keys. With `--demo` "
                  "it needs no cluster. It also runs as `kubectl gpuadm` and `oc gpuadm`.");
    buf_puts(out, ".SH OPTIONS\nThey may stand anywhere, and are never abbreviated.\n");
    man_form(out, option_form);
    buf_puts(out, ".SH COMMANDS\n");
    for (size_t i = 0; (command = command_at(i)); i++) {
        buf_printf(out, ".SS \"%s\"\n", roff(command_usage(&arena, command)));
        man_text(out, arena_printf(&arena, "%s.", command->summary));
        man_form(out, command->form);
    }
    man_section(out, "EXIT STATUS", help_exit_statuses);
    man_section(out, "ENVIRONMENT", variables);
    man_section(out, "FILES", files);
    buf_puts(out, ".SH SEE ALSO\n.BR kubectl (1),\n.BR oc (1)\n");
}

/* Within backquotes, only a bar means something to a table. */
static const char *markdown(const char *text)
{
    struct buf out = { 0 };

    for (bool code = false; *text; text++) {
        code ^= *text == '`';
        buf_puts(&out, strchr(code ? "|" : "|*<$", *text) ? "\\" : "");
        buf_putc(&out, *text);
    }
    return buf_finish(&out, &arena);
}

static void table_head(struct buf *out, const char *term)
{
    buf_printf(out, "\n| %s | Meaning |\n|---|---|\n", term);
}

static void table_item(struct buf *out, const char *term, const char *meaning)
{
    buf_printf(out, "| %s | %s |\n", markdown(arena_printf(&arena, "`%s`", term)),
               markdown(meaning));
}

static void table_form(struct buf *out, const char *term, const struct field *form)
{
    if (form)
        table_head(out, term);
    for (; form && form->name; form++)
        table_item(out, field_usage(&arena, form), full_meaning(form));
}

static void write_reference(struct buf *out)
{
    const struct command *command;

    buf_puts(out, "<!-- " NOTICE " -->\n# Reference\n\n"
                  "Every command and flag. [Commands](commands.md) explains changes, scripts and "
                  "JSON.\n\n## Options\n");
    table_form(out, "Option", option_form);
    buf_puts(out, "\n## Exit status\n");
    table_head(out, "Exit");
    for (const struct definition *status = help_exit_statuses; status->term; status++)
        table_item(out, status->term, status->meaning);
    buf_puts(out, "\n## Commands\n");
    for (size_t i = 0; (command = command_at(i)); i++) {
        buf_printf(out, "\n### `%s`\n\n%s.%s\n", command_usage(&arena, command),
                   markdown(command->summary),
                   command->change && !command->query ? " It is a change." : "");
        table_form(out, "Argument", command->form);
    }
}

/* "j, down" as `j` `down`. */
static const char *key_caps(const char *keys)
{
    string_list names = strings_split(&arena, keys, ' ');

    vec_each(name, &names)
        *name = arena_printf(&arena, "`%.*s`",
                             (int)strlen(*name) - (name + 1 < names.items + names.count), *name);
    return *keys ? markdown(strings_join(&arena, &names, " ")) : "";
}

static void write_keys(struct buf *out)
{
    struct keymap keymap = keymap_new(&arena);
    key_listing keys = keymap_list(&arena);

    buf_puts(out, "<!-- " NOTICE " -->\n# Keys\n\n"
                  "The console's default keys. [Settings](configuration.md) change them by group "
                  "and action.\n");
    vec_each(key, &keys) {
        if (key == keys.items || !streq(key[-1].scope, key->scope))
            buf_printf(out, "\n## %s (`%s`)\n\n| Keys | Action | Meaning |\n|---|---|---|\n",
                       keymap_group(&keymap, key->scope)->title, key->scope);
        buf_printf(out, "| %s | `%s` | %s |\n", key_caps(key->keys), key->name,
                   markdown(key->help));
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*write)(struct buf *out);
    } pages[] = { { "gpuadm.1", write_man_page },
                  { "reference.md", write_reference },
                  { "keys.md", write_keys } };
    struct error err = { .message = "usage: write FOLDER" };
    bool ok = argc == 2;

    for (size_t i = 0; ok && i < COUNT_OF(pages); i++) {
        struct buf text = { 0 };

        pages[i].write(&text);
        ok = file_replace(arena_printf(&arena, "%s/%s", argv[1], pages[i].name), buf_text(&text),
                          text.length, 0644, &err);
        buf_release(&text);
    }
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    arena_release(&arena);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
