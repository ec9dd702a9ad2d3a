#include "tui/console/keymap.h"

#include "tui/console/panels/panels.h"

static const struct key_group *const fixed_groups[] = {
    &table_keys,  &global_keys, &universal_keys, &dialog_keys,
    &review_keys, &editor_keys, &prompt_keys,    &fix_keys,
};

static struct key_group view_keys(struct arena *arena, const struct view_type *view)
{
    struct key_group group = { view->name, view->title, KEYS_OF_ONE_VIEW };

    for (const struct action *action = view->actions; action && action->name; action++) {
        const struct command *command = command_of_line(action->command);

        *vec_add(arena, &group.bindings) = (struct binding){
            action->name,
            { action->key },
            action->name,
            action->help ? action->help : command->summary,
            run_view_action,
            (int)(action - view->actions),
            .writes = !command->query,
        };
    }
    return group;
}

static struct key_group tab_keys(struct arena *arena)
{
    struct key_group group = { TAB_KEYS, "Views", KEYS_OF_ALL_VIEWS };

    for (int i = 0; view_types[i]; i++)
        *vec_add(arena, &group.bindings) = (struct binding){
            view_types[i]->name, { view_types[i]->tab }, .help = view_types[i]->summary,
            .run = open_tab,     .argument = i,
        };
    return group;
}

struct keymap keymap_new(struct arena *arena)
{
    struct keymap keymap = { 0 };

    for (size_t i = 0; i < COUNT_OF(fixed_groups); i++) {
        struct key_group group = *fixed_groups[i];

        for (const struct binding *binding = group.defaults; binding->name; binding++)
            vec_push(arena, &group.bindings, *binding);
        vec_push(arena, &keymap.groups, group);
    }
    vec_push(arena, &keymap.groups, tab_keys(arena));
    for (const struct view_type *const *view = view_types; *view; view++)
        vec_push(arena, &keymap.groups, view_keys(arena, *view));
    return keymap;
}

const struct key_group *keymap_group(const struct keymap *keymap, const char *name)
{
    vec_each(group, &keymap->groups)
        if (streq(group->name, name))
            return group;
    return NULL;
}

static struct binding *binding_named(const struct key_group *group, const char *name)
{
    for (size_t i = 0; group && i < group->bindings.count; i++)
        if (streq(group->bindings.items[i].name, name))
            return &group->bindings.items[i];
    return NULL;
}

static bool has_key(const struct binding *binding, int key)
{
    for (size_t i = 0; i < MOST_KEYS && binding->keys[i]; i++)
        if (binding->keys[i] == key)
            return true;
    return false;
}

const struct binding *keymap_find(const struct keymap *keymap, const char *group, int key)
{
    const struct key_group *found = keymap_group(keymap, group);

    for (size_t i = 0; found && i < found->bindings.count; i++)
        if (has_key(&found->bindings.items[i], key))
            return &found->bindings.items[i];
    return NULL;
}

int keymap_key(const struct keymap *keymap, const char *group, const char *name)
{
    const struct binding *binding = binding_named(keymap_group(keymap, group), name);

    return binding ? binding->keys[0] : 0;
}

void keymap_drop_writes(struct keymap *keymap)
{
    vec_each(group, &keymap->groups) {
        size_t kept = 0;

        vec_each(binding, &group->bindings)
            if (!binding->writes)
                group->bindings.items[kept++] = *binding;
        group->bindings.count = kept;
    }
}

/* Whether a key of `inner` would keep that key from reaching `outer`, or the other way round. */
static bool is_within(const struct key_group *inner, const struct key_group *outer)
{
    return inner == outer || outer->reach == KEYS_EVERYWHERE ||
           (outer->reach == KEYS_OF_ALL_VIEWS && inner->reach <= KEYS_OF_ALL_VIEWS);
}

static void remove_key(struct binding *binding, int key)
{
    size_t kept = 0;

    for (size_t i = 0; i < MOST_KEYS; i++)
        if (binding->keys[i] != key)
            binding->keys[kept++] = binding->keys[i];
    while (kept < MOST_KEYS)
        binding->keys[kept++] = 0;
}

/* Takes the key from the defaults that would get it before `owner` does. */
static bool claim_key(struct keymap *keymap, struct arena *scratch, const struct key_group *home,
                      const struct binding *owner, int key, struct error *err)
{
    vec_each(group, &keymap->groups) {
        vec_each(rival, &group->bindings) {
            if (rival == owner || !has_key(rival, key) || !is_within(group, home))
                continue;
            if (!rival->rebound)
                remove_key(rival, key);
            else if (is_within(home, group))
                return fail(err, ERROR_INVALID, "%s is already the key of %s.%s",
                            key_spelling(scratch, key), group->name, rival->name);
        }
    }
    return true;
}

static bool has_default(const struct key_group *group, const char *name, int key)
{
    for (const struct binding *binding = group->defaults; binding && binding->name; binding++)
        if (streq(binding->name, name))
            return has_key(binding, key);
    return false;
}

static bool set_keys(struct keymap *keymap, struct arena *scratch, const struct key_group *group,
                     struct binding *binding, const string_list *names, struct error *err)
{
    int keys[MOST_KEYS] = { 0 };

    if (names->count > MOST_KEYS)
        return fail(err, ERROR_INVALID, "an action can have %d keys at most", MOST_KEYS);
    for (size_t i = 0; i < names->count; i++) {
        if (!key_parse(names->items[i], &keys[i], err))
            return false;
        if (group->edits_text && group->edits_text(keys[i]) &&
            !has_default(group, binding->name, keys[i]))
            return fail(err, ERROR_INVALID,
                        "%s is needed for typing there; choose a key such as ctrl-g or f2",
                        key_spelling(scratch, keys[i]));
        if (!claim_key(keymap, scratch, group, binding, keys[i], err))
            return false;
    }
    memcpy(binding->keys, keys, sizeof(keys));
    binding->rebound = true;
    return true;
}

static bool no_such_action(const struct keymap *keymap, struct arena *scratch,
                           const struct key_group *group, struct error *err)
{
    string_list names = { 0 };

    for (size_t i = 0; group && i < group->bindings.count; i++)
        vec_push(scratch, &names, group->bindings.items[i].name);
    if (names.count > 0)
        return fail(err, ERROR_INVALID, "there is no such action; %s has %s", group->name,
                    strings_phrase(scratch, &names, SIZE_MAX));
    vec_each(other, &keymap->groups)
        if (other->bindings.count > 0)
            vec_push(scratch, &names, other->name);
    return fail(err, ERROR_INVALID, "there is no such group of keys; there are %s",
                strings_phrase(scratch, &names, SIZE_MAX));
}

bool keymap_rebind(struct keymap *keymap, const char *path, const string_list *key_names,
                   struct error *err)
{
    struct arena scratch = { 0 };
    string_list parts = strings_split(&scratch, path, '.');
    const struct key_group *group = keymap_group(keymap, parts.items[0]);
    struct binding *binding = parts.count == 2 ? binding_named(group, parts.items[1]) : NULL;
    bool ok = binding ? set_keys(keymap, &scratch, group, binding, key_names, err)
                      : no_such_action(keymap, &scratch, group, err);

    arena_release(&scratch);
    return ok;
}

const char *binding_keys(struct arena *arena, const struct binding *binding)
{
    string_list names = { 0 };

    for (size_t i = 0; i < MOST_KEYS && binding->keys[i]; i++)
        vec_push(arena, &names, key_spelling(arena, binding->keys[i]));
    return strings_join(arena, &names, ", ");
}

key_listing keymap_list(struct arena *arena)
{
    struct keymap keymap = keymap_new(arena);
    key_listing listing = { 0 };

    vec_each(group, &keymap.groups)
        vec_each(binding, &group->bindings)
            *vec_add(arena, &listing) =
                (struct key_entry){ group->name, binding->name, binding_keys(arena, binding),
                                    binding->help };
    return listing;
}
