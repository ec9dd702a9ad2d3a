/* The resource pools of a master.yaml, or of its Go template, which is not YAML and so is edited by
 * lines. */
#pragma once

#include "core/base/error.h"
#include "core/encoding/doc.h"

/* The master's choice where `resource_manager` names no default pool. */
#define UNNAMED_DEFAULT_POOL "default"

struct pool_file {
    struct arena *arena;
    const char *path;
    string_list lines;  /* each with its "\r", if it has one */
    const char *ending; /* that "\r", for new lines */
    const json_t *doc;  /* the lines as YAML, with stand-ins for actions; NULL if they are none */
};

/* Lines from `first` up to `end`. */
struct pool {
    const char *name;
    size_t first, end;
    bool conditional;  /* within a template's {{ if }} or the like */
    const json_t *doc; /* as a parser reads it, with anchors and flow mappings; NULL if it cannot */
};

typedef VEC(struct pool) pool_list;

/* The file, and all that is read from it, lives in `arena`. Fails without a resource_pools list. */
bool pool_file_read(struct arena *arena, const char *path, const char *text, struct pool_file *file,
                    struct error *err);
const char *pool_file_text(const struct pool_file *file);
/* Fails at a tab or a no-break space that stands where YAML needs a space. */
bool pool_file_check_spaces(const struct pool_file *file, size_t *line, struct error *err);
/* Whether the text would be YAML once rendered; if not, `*line` says where. */
bool pool_file_parses(const struct pool_file *file, size_t *line, struct error *err);

pool_list pools_of(const struct pool_file *file);
/* The whole file, for pool_field to read the master's own settings. */
struct pool master_settings(const struct pool_file *file);
bool pool_find(const struct pool_file *file, const char *name, struct pool *pool,
               struct error *err);
/* A field such as "provider.min_instances": `from_flags` if the template supplies it, `otherwise`
 * if nothing does. */
const char *pool_field(const struct pool_file *file, const struct pool *pool, const char *path,
                       const char *from_flags, const char *otherwise);
/* The line that splices a mapping in beside the field, or NULL. */
const char *pool_splice(const struct pool_file *file, const struct pool *pool, const char *path);
/* The keys below a field, or the pool's own for "", without those that are spliced in. */
string_list pool_keys(const struct pool_file *file, const struct pool *pool, const char *path);
/* The numbers of a pool's lines whose template actions do more than insert det's flags. */
string_list pool_logic_lines(const struct pool_file *file, const struct pool *pool);
/* What a pool can be the default for; NULL-ended. */
extern const char *const pool_roles[];
/* The name of the default pool, or NULL if there is none or the template supplies it. */
const char *pool_default(const struct pool_file *file, const char *role);
/* "aux" or "compute" if the pool is a default one, else NULL. */
const char *pool_default_role(const struct pool_file *file, const char *name);

/* Adds a pool after the last one, with a provider like the others'. */
bool pool_add(struct pool_file *file, const char *name, struct error *err);
/* Sets a field to a YAML scalar. Fails if a flag of det sets it. */
bool pool_set(struct pool_file *file, const char *name, const char *path, const char *value,
              struct error *err);
void pool_remove(struct pool_file *file, const struct pool *pool);
