#include "tui/views/view.h"

/* Each is a NAME_view. The first is the one that the console starts with. */
#define VIEWS(X)                                                                                   \
    X(overview)                                                                                    \
    X(profiles)                                                                                    \
    X(tolerations)                                                                                 \
    X(images)                                                                                      \
    X(runtimes)                                                                                    \
    X(troubleshoot)                                                                                \
    X(nodes)                                                                                       \
    X(queues)                                                                                      \
    X(simulate)                                                                                    \
    X(history)                                                                                     \
    X(compatibility)                                                                               \
    X(usage)                                                                                       \
    X(projects)                                                                                    \
    X(objects)                                                                                     \
    X(workloads)                                                                                   \
    X(pods)                                                                                        \
    X(events)                                                                                      \
    X(replay)                                                                                      \
    X(lsf)                                                                                         \
    X(determined)

#define DECLARE_VIEW(name) extern const struct view_type name##_view;
#define LIST_VIEW(name) &name##_view,

VIEWS(DECLARE_VIEW)

const struct view_type *const view_types[] = { VIEWS(LIST_VIEW) NULL };

static bool is_singular_of(const char *word, const char *name)
{
    return starts_with(name, word) && streq(name + strlen(word), "s");
}

const struct view_type *view_find(const char *word)
{
    for (const struct view_type *const *view = view_types; *view; view++)
        if (streq(word, (*view)->name) || is_singular_of(word, (*view)->name) ||
            ((*view)->alias && streq(word, (*view)->alias)))
            return *view;
    return NULL;
}

string_list view_names(struct arena *arena)
{
    string_list names = { 0 };

    for (const struct view_type *const *view = view_types; *view; view++)
        vec_push(arena, &names, (*view)->name);
    return names;
}
