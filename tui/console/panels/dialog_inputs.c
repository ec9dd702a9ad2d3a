/* Which inputs a dialog has, what they start with, and which of them show. */
#include "tui/console/panels/dialog.h"

#include "core/base/file.h"
#include "core/base/words.h"
#include "forms/suggest.h"

/* Two of the options that every command takes, in a dialog's words. */
static const struct field project_field = {
    "namespace",   "Project",      "NAME", "The project (namespace) that it goes into",
    .letter = 'n', PICK_NAMESPACES
};
static const struct field reason_field = { "reason", "Reason", "TEXT",
                                           "Why the change is made, for the history" };

static const char *default_text(const struct field *field)
{
    return text_or(field->initial, field->type == FIELD_SWITCH ? "false" : "");
}

const char *input_text(const struct input *input)
{
    return input->hidden ? default_text(input->field) : buf_text(&input->edit.text);
}

const char *path_from_home(struct arena *arena, const char *path)
{
    return starts_with(path, "~/") ? arena_printf(arena, "%s%s", home_folder(), path + 1) : path;
}

struct input *dialog_input(const struct dialog *dialog, const char *name)
{
    vec_each(input, &dialog->inputs)
        if (streq(input->field->name, name))
            return input;
    return NULL;
}

/* NULL if the field has no value. */
static const char *text_for(struct arena *arena, const value_list *values,
                            const struct field *field)
{
    string_list texts = values_all(arena, values, field->name);

    if (texts.count == 0)
        return NULL;
    if (texts.count == 1 && !*texts.items[0])
        return "";
    return field->flags & FIELD_REPEATED ? words_join(arena, &texts)
                                         : values_text(values, field->name);
}

static struct input *add_input(struct dialog *dialog, const struct field *field, const char *given)
{
    struct input *input = vec_add(&dialog->panel.arena, &dialog->inputs);

    *input = (struct input){ field, .initial = default_text(field), .given = given != NULL };
    input->forced = given && !streq(given, input->initial);
    line_edit_set(&input->edit, given ? given : input->initial);
    return input;
}

/* Moves the field's values, if it has any, from the list into a new input. */
static struct input *ask_for(struct dialog *dialog, const struct field *field, value_list *values)
{
    const char *given = text_for(&dialog->panel.arena, values, field);
    size_t kept = 0;

    vec_each(value, values)
        if (!streq(value->field->name, field->name))
            values->items[kept++] = *value;
    values->count = kept;
    return add_input(dialog, field, given);
}

static void ask_in_parts(struct dialog *dialog, const struct field *whole, const char *project)
{
    struct arena *arena = &dialog->panel.arena;
    struct input *operand = ask_for(dialog, whole, &dialog->base.values);
    string_list pieces = strings_split(arena, buf_finish(&operand->edit.text, arena), '/');
    const struct kind *kind = kind_by_word(pieces.items[0]);
    string_list kinds = field_spellings(arena, whole->parts);
    const char *given[3] = { 0 };

    dialog->inputs.count--;
    if (kind && strings_contain(&kinds, kind->name)) {
        given[0] = kind->name;
        pieces = (string_list){ pieces.items + 1, pieces.count - 1 };
    }
    if (pieces.count == 2) {
        given[1] = pieces.items[0];
        pieces = (string_list){ pieces.items + 1, 1 };
    }
    given[2] = text_or(strings_join(arena, &pieces, "/"), NULL);
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        struct input *part = add_input(dialog, &whole->parts[i], given[i]);

        part->whole = whole;
        if (i == 1 && !given[i] && project)
            line_edit_set(&part->edit, project);
    }
}

static void add_inputs(const struct console *console, struct dialog *dialog)
{
    struct call *base = &dialog->base;

    if (dialog->only) {
        ask_for(dialog, form_field(base->command->form, dialog->only), &base->values);
        return;
    }
    for (const struct field *field = base->command->form; field && field->name; field++) {
        if (field->parts)
            ask_in_parts(dialog, field, text_or(base->namespace, console->namespace));
        else if (!(field->flags & FIELD_BATCH_ONLY))
            ask_for(dialog, field, &base->values);
        if (!(field->flags & FIELD_THEN_PROJECT))
            continue;
        if (ask_for(dialog, &project_field, &base->options)->given)
            base->namespace = NULL;
    }
    if (!dialog_input(dialog, "namespace") && !values_text(&base->options, "namespace"))
        add_input(dialog, &project_field, NULL)->dormant = true;
    if (call_changes(base) && !dialog_input(dialog, "reason"))
        ask_for(dialog, &reason_field, &base->options);
}

static bool is_required_operand(const struct field *field)
{
    return (field->flags & FIELD_OPERAND) && (field->flags & FIELD_REQUIRED);
}

/* The call with only what its prefill reads. */
static struct call leading_call(const struct dialog *dialog, struct arena *arena)
{
    struct call call = dialog->base;

    call.arena = arena;
    call.values = (value_list){ 0 };
    vec_each(value, &dialog->base.values)
        vec_push(arena, &call.values, *value);
    vec_each(input, &dialog->inputs) {
        const char *text = path_from_home(arena, arena_strdup(arena, input_text(input)));

        if (*text && (is_required_operand(input->field) || (input->field->flags & FIELD_LEADS)))
            vec_push(arena, &call.values, ((struct value){ input->field, text }));
    }
    return call;
}

static const char *leads_of(const struct dialog *dialog, struct arena *arena)
{
    struct call call = leading_call(dialog, arena);
    string_list words = call_words(&call);

    return words_join(arena, &words);
}

/* Leaves only what the command offers in `offer`. Fails with ERROR_NONE if an operand is missing.
 */
static bool prefill(struct dialog *dialog, struct call *offer, struct error *err)
{
    size_t leading;

    *offer = leading_call(dialog, &dialog->panel.arena);
    leading = offer->values.count;
    err->code = ERROR_NONE;
    for (const struct field *field = offer->command->form; field->name; field++)
        if (is_required_operand(field) && !values_text(&offer->values, field->name))
            return false;
    if (!call_prefill(offer, err))
        return false;
    if (leading > 0)
        offer->values =
            (value_list){ offer->values.items + leading, offer->values.count - leading };
    return true;
}

static const char *offered_text(const struct call *offer, const struct field *field)
{
    const char *text = text_for(offer->arena, &offer->values, field);

    return text ? text : default_text(field);
}

/* What was given or typed stays. */
static void take_offer(struct input *input, const char *offered)
{
    if (!input->given && streq(buf_text(&input->edit.text), input->initial)) {
        line_edit_set(&input->edit, offered);
        input->forced = !streq(offered, default_text(input->field));
    }
    input->initial = offered;
}

/* Until the cluster has loaded, each call may learn more. */
static void fill_from_leads(struct dialog *dialog, struct error *err)
{
    const struct call *base = &dialog->base;
    struct call offer;

    dialog->prefilled = prefill(dialog, &offer, err);
    if (!dialog->prefilled)
        offer = (struct call){ &dialog->panel.arena };
    dialog->facts = offer.facts;
    vec_each(input, &dialog->inputs)
        take_offer(input, offered_text(&offer, input->field));
    dialog->leads = cluster_has_loaded(base->cluster, base->command->needs)
                        ? leads_of(dialog, &dialog->panel.arena)
                        : NULL;
}

static bool is_excluded(const struct dialog *dialog, const struct input *input)
{
    if (!(input->field->flags & FIELD_EITHER) || input->edit.text.length > 0)
        return false;
    vec_each(other, &dialog->inputs)
        if ((other->field->flags & FIELD_EITHER) && other->edit.text.length > 0)
            return true;
    return false;
}

static label_map all_facts(const struct dialog *dialog, struct arena *arena)
{
    label_map facts = { 0 };

    vec_each(fact, &dialog->facts)
        labels_set(arena, &facts, *fact);
    vec_each(input, &dialog->inputs) {
        const char *text = input_text(input);
        bool is_off = input->field->type == FIELD_SWITCH && streq(text, "false");

        labels_set(arena, &facts, (struct label){ input->field->name, is_off ? "" : text });
    }
    return facts;
}

/* To hide one input may hide another, so this goes on until nothing changes. */
static void hide_inputs(struct dialog *dialog, struct arena *arena)
{
    label_map facts = { 0 };
    bool changed = true;

    for (size_t pass = 0; changed && pass <= dialog->inputs.count; pass++) {
        facts = all_facts(dialog, arena);
        changed = false;
        vec_each(input, &dialog->inputs) {
            bool hidden = input->dormant || is_excluded(dialog, input) ||
                          !(input->forced || field_applies(arena, input->field, &facts, false));

            changed |= hidden != input->hidden;
            input->hidden = hidden;
        }
    }
    vec_each(input, &dialog->inputs)
        input->forced &= !field_applies(arena, input->field, &facts, false);
    for (size_t i = 0; i < dialog->inputs.count && dialog->inputs.items[dialog->focus].hidden; i++)
        dialog->focus = (dialog->focus + 1) % dialog->inputs.count;
}

void dialog_follow(struct dialog *dialog)
{
    struct arena scratch = { 0 };
    struct error ignored; /* the command reports the same */

    if (dialog->base.command->prefill &&
        !(dialog->leads && streq(dialog->leads, leads_of(dialog, &scratch))))
        fill_from_leads(dialog, &ignored);
    hide_inputs(dialog, &scratch);
    arena_release(&scratch);
}

/* The operands that the other inputs were filled from go into the title. */
static void fix_operands(struct dialog *dialog)
{
    struct arena *arena = &dialog->panel.arena;
    size_t kept = 0;

    vec_each(input, &dialog->inputs) {
        if (is_required_operand(input->field))
            vec_push(arena, &dialog->base.values,
                     ((struct value){ input->field, buf_finish(&input->edit.text, arena) }));
        else
            dialog->inputs.items[kept++] = *input;
    }
    dialog->inputs.count = kept;
    dialog->leads = dialog->leads ? leads_of(dialog, arena) : NULL;
}

bool dialog_fill(const struct console *console, struct dialog *dialog, struct error *err)
{
    const struct command *command = dialog->base.command;
    struct error why = { 0 };

    source_follow(dialog->base.source, command->needs);
    add_inputs(console, dialog);
    if (command->prefill)
        fill_from_leads(dialog, &why);
    /* An ambiguous name can be made clear in the dialog. */
    if (!dialog->prefilled && why.code && why.code != ERROR_USAGE) {
        *err = why;
        return false;
    }
    if (dialog->prefilled)
        fix_operands(dialog);
    if (dialog->inputs.count > 0)
        dialog_follow(dialog);
    vec_each(input, &dialog->inputs) {
        if (!input->hidden && !(input->given && input->edit.text.length > 0)) {
            dialog->focus = (size_t)(input - dialog->inputs.items);
            break;
        }
    }
    return (dialog->inputs.count > 0 && !dialog->inputs.items[dialog->focus].hidden) ||
           fail(err, ERROR_USAGE, "%s has no fields", command->name);
}

bool dialog_is_current(struct dialog *dialog)
{
    struct arena *arena = &dialog->panel.arena;
    struct call offer;
    bool current = true;

    dialog_follow(dialog);
    if (!dialog->prefilled)
        return true;
    if (!prefill(dialog, &offer, &dialog->problem))
        return false;
    vec_each(input, &dialog->inputs) {
        const char *now = offered_text(&offer, input->field);

        if (streq(now, input->initial))
            continue;
        take_offer(input, now);
        dialog->at_fault = input->hidden ? NULL : input;
        current = fail(&dialog->problem, ERROR_CONFLICT,
                       "conflict: someone else has just changed this%s%.200s; submit again to "
                       "change the new version",
                       input->field->type == FIELD_DOCUMENT ? "" : " to ",
                       input->field->type == FIELD_DOCUMENT ? "" : word_quote(arena, now));
    }
    dialog_follow(dialog);
    return current;
}
