#include "core/diagnose/room.h"

enum { MOST_NAMED = 3 };

static void add_phrase(struct arena *arena, string_list *phrases, const char *verb,
                       const string_list *names, const char *rest)
{
    if (names->count > 0)
        vec_push(
            arena, phrases,
            arena_printf(arena, "%s %s%s", verb, strings_phrase(arena, names, MOST_NAMED), rest));
}

string_list room_plan_phrases(struct arena *arena, const struct room_plan *plan)
{
    string_list phrases = { 0 }, stopped = { 0 }, moved = { 0 }, lost = { 0 }, from = { 0 },
                to = { 0 };

    vec_each(workload, &plan->stopped) {
        const struct object *object = *workload;

        /* A pod stands for its job here, if that is not known. */
        vec_push(arena, &stopped,
                 object_is(object, KIND_POD) && *object->owner.kind
                     ? arena_printf(arena, "%s %s/%s", object->owner.kind, object->id.namespace,
                                    object->owner.name)
                     : target_text(arena, object->id));
    }
    vec_each(move, &plan->moves) {
        vec_push(arena, move->to ? &moved : &lost, target_path(arena, move->pod->object.id));
        if (move->to) {
            strings_add_once(arena, &from, move->pod->node_name);
            strings_add_once(arena, &to, node_name(move->to->node));
        }
    }
    add_phrase(arena, &phrases, "uncordon", &plan->uncordoned, "");
    add_phrase(arena, &phrases, "stop", &stopped, "");
    add_phrase(arena, &phrases, "move", &moved,
               arena_printf(arena, " from %s to %s", strings_phrase(arena, &from, MOST_NAMED),
                            strings_phrase(arena, &to, MOST_NAMED)));
    add_phrase(arena, &phrases, "evict", &lost, ", which nothing replaces");
    return phrases;
}
