/* LSF's files and Determined's master.yaml. */
#include "tests/fuzz/fuzz.h"

#include "core/change/secrets.h"
#include "core/determined/pools.h"
#include "core/lsf/edits.h"
#include "core/lsf/hosts.h"

static void edit_lsf(struct arena *arena, const char *text)
{
    struct lsf_tree tree = {
        arena,           .envdir = "/nowhere", .original = "/nowhere",
        .is_copy = true, .admin = "a",         .original_configdir = "/nowhere"
    };
    struct conf **files[] = { &tree.conf,      &tree.shared, &tree.cluster,      &tree.modules,
                              &tree.resources, &tree.params, &tree.applications, &tree.sudoers };
    string_list hosts = { 0 };
    struct lsf_edits edits;
    struct lsf_hosts known;
    struct error err;

    for (size_t i = 0; i < COUNT_OF(files); i++)
        *files[i] = conf_new(arena, "/nowhere/file", text);
    if (conf_fault(tree.conf, &(size_t){ 0 }))
        return;
    known = lsf_hosts(&tree);
    vec_each(host, &known.by_name)
        vec_push(arena, &hosts, host->name);
    /* A second install finds nothing left to do. */
    if (lsf_edit(&tree, &hosts, &edits, &err))
        require(lsf_edit(&tree, &hosts, &edits, &err) && edits.due.list.count == 0);
}

static void edit_pools(struct arena *arena, const char *text)
{
    struct deployment deployment = { arena };
    struct pool_file file;
    struct pool pool;
    struct error err;

    if (!pool_file_read(arena, "file", text, &file, &err))
        return;
    examine_pools(&file, &deployment, &(struct findings){ .arena = arena });
    pool_add(&file, "a", &err);
    if (pool_set(&file, "a", "provider.instance_type.gpu_num", "1", &err) &&
        pool_find(&file, "a", &pool, &err))
        pool_remove(&file, &pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = { 0 };
    const char *text = arena_strndup(&arena, (const char *)data, size);

    edit_lsf(&arena, text);
    edit_pools(&arena, text);
    secrets_masked(&arena, text);
    arena_release(&arena);
    return 0;
}
