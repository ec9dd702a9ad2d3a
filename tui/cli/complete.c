#include "tui/cli/complete.h"

#include "core/source/live/kubeconfig.h"
#include "forms/flags.h"
#include "forms/general_forms.h"
#include "forms/suggest.h"
#include "tui/cli/operand.h"
#include "tui/report/theme.h"

struct cursor cursor_after(struct arena *arena, const string_list *words)
{
    struct cursor cursor = { .lead = "", .typed = words->items[words->count - 1] };
    struct call *call = &cursor.call;
    struct parser parser =
        call_parse_start(arena, &(string_list){ words->items, words->count - 1 }, call);
    const char *equals = strchr(cursor.typed, '=');
    struct error ignored;

    call_bind(call, NULL, NULL, &ignored);
    cursor.prefix = parser.prefix;
    cursor.operands_only = parser.operands_only;
    if (parser.awaited) {
        cursor.field = parser.awaited;
    } else if (*cursor.typed != '-' || parser.operands_only) {
        const struct field *form = call->command ? call->command->form : NULL;
        const struct field *trailing = operand_trailing(form, &call->values);

        cursor.field = trailing ? trailing : operand_next(form, &call->values);
    } else if (equals && (cursor.field = call_flag(call, cursor.typed))) {
        cursor.lead = arena_strndup(arena, cursor.typed, (size_t)(equals + 1 - cursor.typed));
        cursor.typed = equals + 1;
    }
    return cursor;
}

kind_set cursor_needs(const struct cursor *cursor)
{
    const struct field *field = cursor->field;

    if (field && (field->flags & FIELD_TYPED))
        return field->kinds & typed_kinds(cursor->call.arena, cursor->typed);
    return field ? field->kinds : 0;
}

/* Without the objects of other namespaces. A NULL `scope` leaves out none. */
static const struct cluster *within(struct arena *arena, const struct cluster *cluster,
                                    kind_set kinds, const char *scope)
{
    struct cluster *narrowed;

    if (!scope)
        return cluster;
    narrowed = cluster_fork(arena, cluster);
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        const struct shared_set *all = cluster->stores[id].shared;
        struct object_set kept = { 0 };

        if (!all || !(kinds & KIND_BIT(id)))
            continue;
        for (size_t i = 0; i < all->objects.count; i++)
            if (streq(text_or(all->objects.items[i]->id.namespace, scope), scope))
                object_set_add(&kept, object_retain(all->objects.items[i]));
        cluster_fill(narrowed, id, &kept);
    }
    return narrowed;
}

/* As a flag's value, a name may belong to another namespace than -n: a global profile, say. */
static string_list from_cluster(const struct cursor *cursor, const char *scope)
{
    const struct field *field = cursor->field;
    struct arena *arena = cursor->call.arena;
    kind_set kinds = cursor_needs(cursor);
    const struct cluster *cluster;

    if (!scope && (field->flags & FIELD_OPERAND))
        scope = cursor->call.namespace;
    cluster = within(arena, cursor->call.cluster, kinds, scope);
    return field->suggest ? field->suggest(arena, cluster) : suggest_names(arena, cluster, kinds);
}

static void surround(struct arena *arena, string_list *words, const char *start, const char *end)
{
    vec_each(word, words)
        *word = arena_printf(arena, "%s%s%s", start, *word, end);
}

static bool holds_namespace(const struct cluster *cluster, kind_set kinds, const char *scope)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        cluster_each(object, cluster, id)
            if ((kinds & KIND_BIT(id)) && *scope && streq(object->id.namespace, scope))
                return true;
    return false;
}

/* [KIND/][NAMESPACE/]NAME */
static string_list object_names(const struct cursor *cursor)
{
    struct arena *arena = cursor->call.arena;
    const char *typed = cursor->typed, *path = typed, *slash = strchr(typed, '/');
    const char *scope = NULL;
    string_list words;

    if ((cursor->field->flags & FIELD_TYPED) && !slash) {
        words = kind_words(arena, cursor->field->kinds);
        surround(arena, &words, "", "/");
        return words;
    }
    if (cursor->field->flags & FIELD_TYPED)
        slash = strchr(path = slash + 1, '/');
    if (slash) {
        scope = arena_strndup(arena, path, (size_t)(slash - path));
        if (holds_namespace(cursor->call.cluster, cursor_needs(cursor), scope))
            path = slash + 1;
        else
            scope = NULL;
    }
    words = from_cluster(cursor, scope);
    surround(arena, &words, arena_strndup(arena, typed, (size_t)(path - typed)), "");
    return words;
}

static string_list context_names(const struct call *call)
{
    struct kubeconfig config = { 0 };
    struct error ignored;

    /* The names are known even if the current context is broken. */
    kubeconfig_load(call->arena, values_text(&call->options, "kubeconfig"), NULL, &config,
                    &ignored);
    return config.contexts;
}

static string_list field_values(const struct cursor *cursor)
{
    const struct field *field = cursor->field;
    const struct call *call = &cursor->call;

    if (field == form_field(option_form, "context"))
        return context_names(call);
    if (field == form_field(option_form, "theme"))
        return theme_names(call->arena);
    if (field->flags & FIELD_DEPENDENT)
        return call->command->suggest(call);
    if (field->suggest || field->kinds)
        return object_names(cursor);
    return field_spellings(call->arena, field);
}

static void offer(const struct cursor *cursor, completion_list *offers, const char *word,
                  const char *meaning)
{
    if (*word && starts_with(word, cursor->typed))
        vec_push(cursor->call.arena, offers, ((struct completion){ word, meaning }));
}

static void offer_values(const struct cursor *cursor, completion_list *offers)
{
    struct arena *arena = cursor->call.arena;
    string_list words = field_values(cursor), given = { 0 };

    /* The same word twice means something only where its place does. */
    if ((cursor->field->flags & FIELD_REPEATED) && !(cursor->field->flags & FIELD_DEPENDENT))
        given = values_all(arena, &cursor->call.values, cursor->field->name);
    vec_each(word, &words)
        if (!strings_contain(&given, *word))
            offer(cursor, offers, *word, "");
}

static void offer_commands(const struct cursor *cursor, completion_list *offers)
{
    struct arena *arena = cursor->call.arena;
    string_list words = command_words_after(arena, cursor->prefix);

    vec_each(word, &words) {
        const char *name = arena_printf(arena, "%s%s", cursor->prefix, *word);
        string_list verbs = command_words_after(arena, arena_printf(arena, "%s ", name));

        offer(cursor, offers, *word,
              verbs.count ? strings_join(arena, &verbs, ", ") : command_find(name)->summary);
    }
}

static void offer_flags(const struct cursor *cursor, completion_list *offers,
                        const struct field *form)
{
    for (; form && form->name; form++)
        if (!(form->flags & FIELD_OPERAND))
            offer(cursor, offers, field_title(cursor->call.arena, form), form->help);
}

completion_list cursor_completions(const struct cursor *cursor, bool with_options)
{
    const struct command *command = cursor->call.command;
    completion_list offers = { 0 };

    if (cursor->field)
        offer_values(cursor, &offers);
    else if (!command)
        offer_commands(cursor, &offers);
    if (cursor->field || cursor->operands_only)
        return offers;
    offer_flags(cursor, &offers, command ? command->form : NULL);
    if (with_options && *cursor->typed == '-')
        offer_flags(cursor, &offers, option_form);
    return offers;
}

string_list complete_words(struct arena *arena, const string_list *words,
                           const struct cluster *cluster)
{
    struct cursor cursor = cursor_after(arena, words);
    string_list completed = { 0 };
    completion_list offers;

    cursor.call.cluster = cluster;
    offers = cursor_completions(&cursor, false);
    vec_each(found, &offers)
        vec_push(arena, &completed, arena_printf(arena, "%s%s", cursor.lead, found->word));
    return completed;
}
