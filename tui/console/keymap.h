/* Every key of the console, by name. Dispatch, the hint bar, the help and the manual read this. */
#pragma once

#include "core/base/error.h"
#include "core/base/strings.h"

struct console;
struct panel;

typedef void key_handler(struct console *console, struct panel *panel, int argument);

enum { MOST_KEYS = 4 };

/* Tables of these end with a NULL name. */
struct binding {
    const char *name;    /* in the settings file, so it must never change */
    int keys[MOST_KEYS]; /* those that are not used are 0, and come last */
    const char *hint;    /* one word for the hint bar, or NULL */
    const char *help;
    key_handler *run;
    int argument;
    bool writes, rebound;
};

/* Where a group's keys work, and so which others they can collide with. */
enum key_reach {
    KEYS_OF_ONE_VIEW, /* they hide those of all views */
    KEYS_OF_ALL_VIEWS,
    KEYS_OF_ONE_PANEL, /* a modal one */
    KEYS_EVERYWHERE,
};

struct key_group {
    const char *name, *title;
    enum key_reach reach;
    const struct binding *defaults;
    bool (*edits_text)(int key);  /* optional: whether the key is taken for typing there */
    VEC(struct binding) bindings; /* only in a keymap */
};

struct keymap {
    VEC(struct key_group) groups;
};

/* The default keys, in `arena`. */
struct keymap keymap_new(struct arena *arena);
/*
 * Gives "group.name" the keys of these names; no names unbind it. Defaults that would collide lose
 * their key, so that a new default never breaks a settings file. Two choices that collide fail.
 */
bool keymap_rebind(struct keymap *keymap, const char *path, const string_list *key_names,
                   struct error *err);
/* Removes all that changes something. */
void keymap_drop_writes(struct keymap *keymap);

/* NULL if there is none. */
const struct key_group *keymap_group(const struct keymap *keymap, const char *name);
const struct binding *keymap_find(const struct keymap *keymap, const char *group, int key);
/* The first key of a binding; 0 if it has none. */
int keymap_key(const struct keymap *keymap, const char *group, const char *name);
/* All its keys by name, such as "j, down". */
const char *binding_keys(struct arena *arena, const struct binding *binding);

/* The default keys as text, for the manual. A setting's path is "scope.name". */
struct key_entry {
    const char *scope, *name, *keys, *help;
};
typedef VEC(struct key_entry) key_listing;
key_listing keymap_list(struct arena *arena);
