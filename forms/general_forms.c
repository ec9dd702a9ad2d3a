#include "forms/general_forms.h"

#include "core/diagnose/finding.h"
#include "forms/suggest.h"

static const char *const formats[] = { "table", "wide", "json",     "yaml",
                                       "name",  "csv",  "markdown", NULL };

static string_list suggest_causes(struct arena *arena, const struct cluster *cluster)
{
    string_list names = { 0 };

    (void)cluster;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        vec_push(arena, &names, cause_name(cause));
    return names;
}

const struct field option_form[] = {
    { "kubeconfig", NULL, "FILE", "Use only this kubeconfig", FIELD_PATH },
    { "context", NULL, "NAME", "Use this context of the kubeconfig" },
    { "as", NULL, "USER", "Act as this user" },
    { "from", NULL, "PATH", "Read the cluster from files, folders or archives; - is standard input",
      FIELD_PATH, FIELD_REPEATED },
    { "kustomize", NULL, "DIR", "Read the cluster from what this kustomization renders", FIELD_PATH,
      FIELD_REPEATED, 'k' },
    { "demo", NULL, NULL, "Use the built-in cluster", FIELD_SWITCH },
    { "namespace", "Project", "NAME",
      "Show only this project (namespace), and create new objects in it", .letter = 'n',
      PICK_NAMESPACES },
    { "all-namespaces", NULL, NULL, "Show all projects (the default)", FIELD_SWITCH,
      .letter = 'A' },
    { "selector", NULL, "SELECTOR",
      "List only the objects with these labels, such as app=chat,tier!=web", .letter = 'l' },
    { "request-timeout", NULL, "TIME", "How long to wait for the server, such as 10s or 2m",
      .initial = "30s" },
    { "prometheus", NULL, "URL",
      "Read GPU use from this Prometheus instead of looking for one; none turns that off" },
    { "prometheus-token-file", NULL, "FILE", "Send Prometheus the bearer token in this file",
      FIELD_PATH },
    { "prometheus-cluster-token", NULL, NULL, "Let that Prometheus have your token for the cluster",
      FIELD_SWITCH },
    { "prometheus-ca", NULL, "FILE", "Trust this certificate authority for Prometheus",
      FIELD_PATH },
    { "scheduler-config", NULL, "FILE",
      "Simulate the scheduler with this KubeSchedulerConfiguration", FIELD_PATH },
    { "batch", NULL, NULL, "Run one command or, without one, a script from standard input",
      FIELD_SWITCH },
    { "output", NULL, "FORMAT", "How to print the result", FIELD_CHOICE, .letter = 'o',
      .choices = formats },
    { "read-only", NULL, NULL, "Never write", FIELD_SWITCH },
    { "dry-run", NULL, NULL, "Stop after the server's dry run, and exit as the commit would",
      FIELD_SWITCH },
    { "emit", NULL, NULL, "Print the resulting manifests instead of committing", FIELD_SWITCH },
    { "allow", NULL, "CAUSE", "Commit despite errors of this cause", .flags = FIELD_REPEATED,
      .suggest = suggest_causes },
    { "force", NULL, NULL, "Commit despite all errors in the impact", FIELD_SWITCH },
    { "confirm", NULL, "NAME", "The name of an object that is deleted", .flags = FIELD_REPEATED },
    { "reason", NULL, "TEXT", "Why the change is made, for the history" },
    { "timeout", NULL, "TIME", "How long a change may wait in all, such as 90s or 1h",
      .initial = "10m" },
    { "theme", NULL, "NAME", "The colour theme, or the path of a theme file" },
    { "help", NULL, NULL, "Show help for gpuadm or the command", FIELD_SWITCH, .letter = 'h' },
    { "version", NULL, NULL, "Print the version", FIELD_SWITCH },
    { 0 },
};

const struct field files_form[] = { FILES_FIELD(FIELD_REQUIRED), { 0 } };

const struct field entry_form[] = {
    { "id", "Entry", "ID", "An entry of the history", .flags = FIELD_OPERAND | FIELD_DEPENDENT },
    { 0 },
};

const struct field history_form[] = {
    { "id", "Entry", "ID", "An entry of the history", .flags = FIELD_OPERAND | FIELD_DEPENDENT },
    { "cluster", "Everybody's", NULL,
      "Show what all administrators changed, as far as the cluster remembers", FIELD_SWITCH },
    { 0 },
};

const struct field help_form[] = {
    { "topic", "Topic", "COMMAND", "A noun, or a whole command",
      .flags = FIELD_OPERAND | FIELD_REPEATED | FIELD_DEPENDENT },
    { 0 },
};

const struct field snapshot_form[] = {
    { "file", "File", "FILE", "The file to write (default: standard output)", FIELD_PATH,
      FIELD_OPERAND },
    { "filename", NULL, "FILE", "The same as the operand", FIELD_PATH, FIELD_BATCH_ONLY, 'f' },
    { 0 },
};

const struct field export_form[] = {
    { "folder", "Folder", "FOLDER", "Gets a file for each object (default: standard output)",
      FIELD_PATH, FIELD_OPERAND },
    { 0 },
};

const struct field completion_form[] = {
    { "shell", "Shell", "SHELL", "The shell that the script is for", FIELD_CHOICE,
      FIELD_OPERAND | FIELD_REQUIRED,
      .choices = (const char *const[]){ "bash", "zsh", "fish", NULL } },
    { 0 },
};

/* A shell's line may hold any bytes, as a path may. */
const struct field complete_form[] = {
    { "word", NULL, "WORD", "The words after the program's name; the last is being typed",
      FIELD_PATH, FIELD_OPERAND | FIELD_REPEATED },
    { "line", NULL, "TEXT", "Instead of words, bash's line up to the cursor", FIELD_PATH },
    { "replacing", NULL, "TEXT", "The end of that line, which bash replaces by an answer",
      FIELD_PATH },
    { "plain", NULL, NULL, "Leave out what would need quotes", FIELD_SWITCH },
    { 0 },
};
