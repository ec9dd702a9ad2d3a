#include "core/source/live/owner_reader.h"

#include "core/base/map.h"
#include "core/model/workloads/workload_kind.h"

#include <stdlib.h>

/* A kind that is wanted in more namespaces is listed in all of them at once. */
enum { MOST_NAMESPACES = 32, PAGE_SIZE = 100 };

struct owner_list {
    const struct kind *kind;
    const char *namespace;       /* "" for all */
    struct api_request *request; /* NULL once it has ended */
    MAP(json_t *) items;         /* by namespace/name */
    struct error error;
};

struct wanted_owner {
    const char *namespace;
    struct owner reference;
};

struct wanted_kind {
    const struct kind *kind;         /* NULL if there is nothing to list */
    VEC(struct wanted_owner) owners; /* that are not settled yet */
};

struct owner_search {
    struct arena arena;
    json_t *discovery;
    MAP(struct wanted_kind *) kinds;
    struct string_set seen;
    VEC(struct owner_list *) lists;
    const struct owner_list *named; /* of the kind that the user named, or NULL */
    struct object_set found;
};

void owner_reader_release(struct owner_reader *reader)
{
    if (!reader->search)
        return;
    object_set_release(&reader->search->found);
    arena_release(&reader->search->arena);
    free(reader->search);
    reader->search = NULL;
}

static void request_page(const struct owner_reader *reader, struct owner_list *list,
                         const char *token)
{
    struct arena *arena = &reader->search->arena;
    const char *path =
        api_collection_path(arena, list->kind, list->kind->versions[0], list->namespace);

    list->request = api_start(
        reader->source, reader->http, arena,
        &(struct http_request){ .path = arena_printf(arena, "%s?limit=%d&continue=%s", path,
                                                     PAGE_SIZE, url_escape(arena, token)) });
}

static struct owner_list *start_list(const struct owner_reader *reader, const struct kind *kind,
                                     const char *namespace)
{
    struct owner_search *search = reader->search;
    struct owner_list *list = arena_new(&search->arena, struct owner_list);

    list->kind = kind;
    list->namespace = arena_strdup(&search->arena, namespace);
    vec_push(&search->arena, &search->lists, list);
    request_page(reader, list, "");
    return list;
}

/* True once the list has ended. */
static bool step_list(const struct owner_reader *reader, struct owner_list *list)
{
    struct arena *arena = &reader->search->arena;

    while (list->request && api_advance(list->request)) {
        const json_t *page = api_reply(list->request, arena, &list->error);

        list->request = NULL;
        doc_each(item, doc_at(page, "items")) {
            doc_set(item, "kind", doc_string(list->kind->name));
            doc_set(item, "apiVersion",
                    doc_string(kind_api_version(arena, list->kind, list->kind->versions[0])));
            *map_put(arena, &list->items, target_path(arena, target_of_doc(item))) = item;
        }
        if (*doc_text(page, "metadata.continue"))
            request_page(reader, list, doc_text(page, "metadata.continue"));
    }
    return !list->request;
}

static struct wanted_kind *wanted_kind_of(struct owner_search *search,
                                          const struct owner *reference)
{
    struct arena *arena = &search->arena;
    struct wanted_kind **wanted =
        map_put(arena, &search->kinds,
                arena_printf(arena, "%s %s", reference->api_version, reference->kind));

    if (!*wanted) {
        const struct kind *kind = api_kind_of_owner(arena, search->discovery, reference);

        *wanted = arena_new(arena, struct wanted_kind);
        (*wanted)->kind = kind && !kind->cluster_wide ? kind : NULL;
    }
    return *wanted;
}

static void want_owner_of(const struct owner_reader *reader, const struct object *object)
{
    const struct cluster *cluster = &reader->source->cluster;
    const struct owner *owner = &object->owner;
    const struct kind *known = kind_named(owner->api_version, owner->kind);
    struct owner_search *search = reader->search;
    struct arena *arena = &search->arena;
    struct wanted_kind *wanted;
    struct error why;

    if (!*owner->kind || (known && (!known->extra_role || known->cluster_wide)))
        return;
    if (!set_add(arena, &search->seen,
                 arena_printf(arena, "%s/%s/%s/%s", object->id.namespace, owner->api_version,
                              owner->kind, owner->name)))
        return;
    if (known) {
        if (!cluster_find(cluster, kind_id_of(known), object->id.namespace, owner->name) &&
            !cluster_require(cluster, KIND_BIT(kind_id_of(known)), &why))
            object_set_add(&search->found,
                           object_new_unread(object->id.namespace, owner, why.message));
        return;
    }
    wanted = wanted_kind_of(search, owner);
    if (wanted->kind)
        *vec_add(arena, &wanted->owners) = (struct wanted_owner){
            arena_strdup(arena, object->id.namespace),
            { arena_strdup(arena, owner->kind), arena_strdup(arena, owner->name),
              arena_strdup(arena, owner->uid), arena_strdup(arena, owner->api_version) }
        };
}

static void keep(const struct owner_reader *reader, const struct kind *kind, json_t *doc)
{
    struct object *object = object_new(kind, doc, true);

    object_set_add(&reader->search->found, object);
    want_owner_of(reader, object);
}

/* The list that will tell of the kind in this namespace, or NULL. */
static struct owner_list *list_for(const struct owner_search *search, const struct kind *kind,
                                   const char *namespace)
{
    vec_each(list, &search->lists)
        if (kind_equal((*list)->kind, kind) &&
            streq(text_or((*list)->namespace, namespace), namespace))
            return *list;
    return NULL;
}

static void start_lists(const struct owner_reader *reader, const struct wanted_kind *wanted)
{
    struct string_set namespaces = { 0 };

    vec_each(owner, &wanted->owners)
        if (!list_for(reader->search, wanted->kind, owner->namespace))
            set_add(&reader->search->arena, &namespaces, owner->namespace);
    if (namespaces.keys.count > MOST_NAMESPACES) {
        start_list(reader, wanted->kind, "");
        return;
    }
    vec_each(namespace, &namespaces.keys)
        start_list(reader, wanted->kind, *namespace);
}

/* Takes the owners whose lists have ended. Their own owners may then be wanted. */
static void settle(const struct owner_reader *reader, struct wanted_kind *wanted)
{
    struct owner_search *search = reader->search;
    struct wanted_kind waiting = *wanted;

    *wanted = (struct wanted_kind){ wanted->kind };
    vec_each(owner, &waiting.owners) {
        const struct owner_list *list = list_for(search, wanted->kind, owner->namespace);
        json_t **doc;

        if (!list || list->request) {
            vec_push(&search->arena, &wanted->owners, *owner);
            continue;
        }
        doc = map_get(&list->items, arena_printf(&search->arena, "%s/%s", owner->namespace,
                                                 owner->reference.name));
        if (doc)
            keep(reader, list->kind, *doc);
        else if (list->error.code && list->error.code != ERROR_NOT_FOUND)
            object_set_add(&search->found, object_new_unread(owner->namespace, &owner->reference,
                                                             list->error.message));
    }
}

void owner_reader_start(struct owner_reader *reader, json_t *discovery, struct owner_scope *scope)
{
    const struct cluster *cluster = &reader->source->cluster;
    const char *namespace = text_or(scope->namespace, reader->source->options.only_namespace);
    struct owner_search *search = xcalloc(1, sizeof(*search));
    const struct kind *named =
        scope->kind_word ? api_kind_by_word(&search->arena, discovery, scope->kind_word) : NULL;

    owner_reader_release(reader);
    reader->search = search;
    search->discovery = arena_json(&search->arena, json_incref(discovery));
    scope->kind_is_served =
        named && !named->cluster_wide &&
        !kind_named(kind_api_version(&search->arena, named, named->versions[0]), named->name);
    if (scope->kind_is_served)
        search->named = start_list(reader, named, text_or(namespace, ""));
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        struct object_span objects =
            namespace ? cluster_within(cluster, id, namespace) : cluster_span(cluster, id);

        if (id != KIND_OTHER && (KINDS_WORKLOAD & KIND_BIT(id)))
            vec_each(object, &objects)
                want_owner_of(reader, *object);
    }
}

static void finish(struct owner_reader *reader)
{
    struct owner_search *search = reader->search;
    struct cluster *cluster = &reader->source->cluster;
    const struct error *refusal =
        search->named && search->named->error.code ? &search->named->error : NULL;

    if (search->found.count > 0 || cluster_count(cluster, KIND_OTHER) > 0)
        cluster_fill(cluster, KIND_OTHER, &search->found);
    if (refusal || !cluster_knows(cluster, KIND_BIT(KIND_OTHER)))
        cluster_cover(cluster, KIND_OTHER, refusal ? COVERAGE_UNREADABLE : COVERAGE_COMPLETE,
                      refusal);
    owner_reader_release(reader);
}

static bool step_lists(const struct owner_reader *reader)
{
    struct owner_search *search = reader->search;
    bool ended = true;

    vec_each(list, &search->lists) {
        bool was_open = (*list)->request != NULL;

        if (!step_list(reader, *list))
            ended = false;
        else if (was_open && *list == search->named)
            vec_each(doc, &(*list)->items)
                keep(reader, (*list)->kind, *doc);
    }
    return ended;
}

bool owner_reader_step(struct owner_reader *reader)
{
    struct owner_search *search = reader->search;

    while (search && step_lists(reader)) {
        bool wants_more = false;

        /* By index, since settling one kind can add another. */
        for (size_t i = 0; i < search->kinds.count; i++)
            settle(reader, search->kinds.items[i]);
        vec_each(wanted, &search->kinds) {
            start_lists(reader, *wanted);
            wants_more |= (*wanted)->owners.count > 0;
        }
        if (!wants_more) {
            finish(reader);
            return true;
        }
    }
    return !search;
}
