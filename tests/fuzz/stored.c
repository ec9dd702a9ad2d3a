/* The files that are found by their place: kubeconfigs, settings, themes, the journal, det's state.
 */
#include "tests/fuzz/fuzz.h"

#include "core/base/file.h"
#include "core/change/journal/undo.h"
#include "core/determined/settings.h"
#include "core/encoding/yaml_read.h"
#include "core/source/live/kubeconfig.h"
#include "tui/console/settings.h"

#include <ftw.h>
#include <stdio.h>

static char folder[] = "/tmp/gpuadm-fuzz-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void make_folder_once(void)
{
    if (is_folder(folder))
        return;
    require(mkdtemp(folder) && setenv("XDG_STATE_HOME", folder, 1) == 0 &&
            setenv("XDG_CONFIG_HOME", folder, 1) == 0 && atexit(remove_folder) == 0);
}

static const char *saved_as(struct arena *arena, const char *name, const uint8_t *data, size_t size)
{
    const char *path = arena_printf(arena, "%s/%s", folder, name);
    FILE *file =
        folder_make(path_beside(arena, path, "."), &(struct error){ 0 }) ? fopen(path, "w") : NULL;

    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
    return path;
}

/* One that names further files is passed over, since those could be anywhere. */
static void read_kubeconfig(struct arena *arena, const char *path)
{
    struct kubeconfig config;
    struct error err;
    const char *text = doc_dump(arena, yaml_read_file(arena, path, &err));

    if (!strstr(text, "-authority\"") && !strstr(text, "-certificate\"") &&
        !strstr(text, "-key\"") && kubeconfig_load(arena, path, NULL, &config, &err))
        require(*config.server && strings_contain(&config.contexts, config.context));
}

/* For the same reason, only entries that name no file are undone. */
static void read_journal(struct arena *arena)
{
    struct source source = { .type = SOURCE_FILES, .label = "", .identity = "", .user = "" };
    struct error err;
    const struct entry *entry = journal_find(arena, "1", &err);

    require(entry);
    entry = journal_read_steps(arena, entry);
    require(arena_json(arena, steps_json(&entry->steps)));
    vec_each(step, &entry->steps)
        if (step->type->local)
            return;
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        cluster_cover(&source.cluster, id, COVERAGE_COMPLETE, NULL);
    vec_each(step, &entry->steps)
        if (step->after)
            cluster_put(&source.cluster, object_new(step->target.kind, step->after, true));
    plan_undo(plan_new(arena, &source), entry, &err);
    cluster_release(&source.cluster);
}

static void read_settings(struct arena *arena, const uint8_t *data, size_t size)
{
    const char *text = arena_strndup(arena, (const char *)data, size);
    struct settings settings = settings_new(arena, false);
    struct error err;

    /* A theme's path could name any file. */
    if (!strchr(text, '/') && !strchr(text, '\\'))
        settings_read(arena, text, arena_printf(arena, "%s/settings.yaml", folder), &settings,
                      &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = { 0 };
    struct deployment deployment;
    struct theme theme;
    struct error err;
    const char *path;

    make_folder_once();
    path = saved_as(&arena, "input.yaml", data, size);
    read_kubeconfig(&arena, path);
    theme_load(path, &theme, &err);
    read_settings(&arena, data, size);
    saved_as(&arena, "gpuadm/journal/1.json", data, size);
    read_journal(&arena);
    saved_as(&arena, "terraform.tfvars.json", data, size);
    if (deployment_open(&arena, folder, &deployment, &err))
        deployment_argv(&deployment);
    arena_release(&arena);
    return 0;
}
