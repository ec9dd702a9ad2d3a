#include "forms/flags.h"

bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] && (word[1] < '0' || word[1] > '9');
}

const struct field *flag_field(const struct field *form, const char *word)
{
    size_t length = strcspn(word, "=");

    for (; form && form->name; form++) {
        if (form->flags & FIELD_OPERAND)
            continue;
        if (word[1] == '-' ? length == strlen(form->name) + 2 && starts_with(word + 2, form->name)
                           : word[1] == form->letter)
            return form;
    }
    return NULL;
}

/* The value in --name=value, -n=value or -nvalue, or NULL. */
static const char *attached_value(const char *word)
{
    const char *rest = word[1] == '-' ? word + strcspn(word, "=") : word + 2;

    return *rest ? rest + (*rest == '=') : NULL;
}

bool flag_awaits_value(const struct field *field, const char *word)
{
    return field->type != FIELD_SWITCH && !attached_value(word);
}

bool flag_read(struct arena *arena, const struct field *field, const string_list *words, size_t *at,
               value_list *values, struct error *err)
{
    const char *word = words->items[(*at)++], *next = *at < words->count ? words->items[*at] : NULL;
    const char *text = attached_value(word);

    if (!text && field->type == FIELD_SWITCH &&
        !(next && (streq(next, "true") || streq(next, "false"))))
        text = "true";
    if (!text && !next)
        return fail(err, ERROR_USAGE, "%s needs a value: %s", word,
                    text_or(field->placeholder, field->help));
    if (!(field->flags & FIELD_REPEATED) && field->type != FIELD_SWITCH &&
        values_text(values, field->name) &&
        !streq(values_text(values, field->name), text ? text : next))
        return fail(err, ERROR_USAGE, "--%s is given twice, with different values", field->name);
    return values_add(arena, values, field, text ? text : words->items[(*at)++], err);
}

const struct field *operand_next(const struct field *form, const value_list *values)
{
    for (; form && form->name; form++)
        if ((form->flags & FIELD_OPERAND) &&
            ((form->flags & FIELD_REPEATED) || !values_text(values, form->name)))
            return form;
    return NULL;
}

const struct field *operand_trailing(const struct field *form, const value_list *values)
{
    const struct field *repeated = operand_next(form, values);

    if (!repeated || (!values_text(values, repeated->name) &&
                      !values_text(values, text_or(repeated->unless, ""))))
        return NULL;
    return repeated[1].recognizes && !values_text(values, repeated[1].name) ? &repeated[1] : NULL;
}

void operands_finish(const struct field *form, value_list *values)
{
    const struct field *trailing = operand_trailing(form, values);
    struct value *last = NULL;
    size_t count = 0;

    if (!trailing || (trailing->flags & FIELD_REPEATED))
        return;
    vec_each(value, values) {
        if (value->field == trailing - 1) {
            last = value;
            count++;
        }
    }
    if (last && (count > 1 || values_text(values, text_or(last->field->unless, ""))))
        last->field = trailing;
}

bool operand_read(struct arena *arena, const struct field *form, const char *word,
                  value_list *values, struct error *err)
{
    const struct field *field = operand_next(form, values);

    for (; form && form->name; form++)
        if (form->recognizes && form->recognizes(word) &&
            ((form->flags & FIELD_REPEATED) || !values_text(values, form->name)))
            field = form;
    /* An object that is named twice is still one, and would be deleted or toggled twice. */
    vec_each(value, values)
        if (value->field == field && field->kinds && streq(value->text, word))
            return true;
    return field ? values_add(arena, values, field, word, err)
                 : fail(err, ERROR_USAGE, "unexpected \"%s\"; a value with spaces needs quotes",
                        word);
}

string_list flag_names(struct arena *arena, const struct field *form)
{
    string_list names = { 0 };

    for (; form && form->name; form++)
        if (!(form->flags & FIELD_OPERAND))
            vec_push(arena, &names, field_title(arena, form));
    return names;
}

void values_to_words(struct arena *arena, const value_list *values, string_list *words)
{
    vec_each(value, values)
        if (value->field->flags & FIELD_OPERAND)
            vec_push(arena, words, value->text);
    vec_each(value, values) {
        const struct field *field = value->field;
        const char *flag =
            field->letter ? arena_printf(arena, "-%c", field->letter) : field_title(arena, field);

        if (field->flags & FIELD_OPERAND)
            continue;
        if (field->type == FIELD_SWITCH) {
            vec_push(arena, words,
                     streq(value->text, "true") ? flag : arena_printf(arena, "%s=false", flag));
        } else {
            vec_push(arena, words, flag);
            vec_push(arena, words, value->text);
        }
    }
}
