#include "forms/form.h"

#include "core/base/utf8.h"

const struct field *form_field(const struct field *form, const char *name)
{
    for (; form && form->name; form++)
        if (streq(form->name, name))
            return form;
    return NULL;
}

const struct field *form_field_for(const struct field *form, const char *error_field)
{
    if (starts_with(error_field, "--"))
        return form_field(form, error_field + 2);
    for (; form && form->name; form++)
        if (form->path && strstr(error_field, form->path))
            return form;
    return NULL;
}

const char *field_title(struct arena *arena, const struct field *field)
{
    return field->flags & FIELD_OPERAND ? field->placeholder
                                        : arena_printf(arena, "--%s", field->name);
}

string_list field_spellings(struct arena *arena, const struct field *field)
{
    static const char *const booleans[] = { "true", "false", NULL };

    return strings_of(arena, field->type == FIELD_SWITCH ? booleans : field->choices);
}

static bool condition_holds(struct arena *arena, const char *condition, const label_map *facts,
                            bool unknown)
{
    bool negated = *condition == '!';
    string_list sides = strings_split(arena, condition + negated, '='), wanted;
    const char *value = labels_get(facts, sides.items[0]);

    if (!value)
        return unknown;
    if (sides.count == 1)
        return negated == !*value;
    wanted = strings_split(arena, sides.items[1], '|');
    return strings_contain(&wanted, value);
}

bool field_applies(struct arena *arena, const struct field *field, const label_map *facts,
                   bool unknown)
{
    string_list conditions = strings_split(arena, text_or(field->when, ""), ' ');

    vec_each(condition, &conditions)
        if (**condition && !condition_holds(arena, *condition, facts, unknown))
            return false;
    return true;
}

static const char *choose(struct arena *arena, const struct field *field, const char *text,
                          const char *flag, struct error *err)
{
    string_list list = field_spellings(arena, field);

    vec_each(choice, &list)
        if (strcasecmp(*choice, text) == 0)
            return *choice;
    error_set(err, ERROR_INVALID, flag, "\"%s\" is not one of %s", text,
              strings_join(arena, &list, ", "));
    return NULL;
}

/* NULL if the text does not suit the field. */
static const char *canonical(struct arena *arena, const struct field *field, const char *text,
                             struct error *err)
{
    const char *flag = arena_printf(arena, "--%s", field->name);
    int64_t number;

    if (field->type != FIELD_PATH && !utf8_valid(text))
        error_set(err, ERROR_INVALID, flag, "the text is not valid UTF-8");
    else if (field->type == FIELD_SWITCH || field->type == FIELD_CHOICE)
        return choose(arena, field, text, flag, err);
    else if (field->type == FIELD_NUMBER &&
             (!parse_integer(text, &number) || number < field->least || number > field->most))
        error_set(err, ERROR_INVALID, flag, "\"%s\" is not a whole number from %lld to %lld", text,
                  (long long)field->least, (long long)field->most);
    else
        return arena_strdup(arena, text);
    return NULL;
}

bool values_add(struct arena *arena, value_list *values, const struct field *field,
                const char *text, struct error *err)
{
    if (!(text = canonical(arena, field, text, err)))
        return false;
    vec_push(arena, values, ((struct value){ field, text }));
    return true;
}

bool values_complete(struct arena *arena, const value_list *values, const struct field *form,
                     struct error *err)
{
    for (; form && form->name; form++) {
        if ((form->flags & FIELD_REQUIRED) && !values_text(values, form->name) &&
            !(form->unless && values_text(values, form->unless))) {
            error_set(err, ERROR_USAGE, arena_printf(arena, "--%s", form->name),
                      "a value is required");
            return false;
        }
    }
    return true;
}

const char *values_text(const value_list *values, const char *name)
{
    for (size_t i = values->count; i-- > 0;)
        if (streq(values->items[i].field->name, name))
            return values->items[i].text;
    return NULL;
}

int64_t values_number(const value_list *values, const char *name, int64_t fallback)
{
    const char *text = values_text(values, name);
    int64_t number;

    return text && parse_integer(text, &number) ? number : fallback;
}

bool values_switch(const value_list *values, const char *name, bool fallback)
{
    const char *text = values_text(values, name);

    return text ? streq(text, "true") : fallback;
}

string_list values_all(struct arena *arena, const value_list *values, const char *name)
{
    string_list texts = { 0 };

    vec_each(value, values)
        if (streq(value->field->name, name))
            vec_push(arena, &texts, value->text);
    return texts;
}

string_list values_split(struct arena *arena, const value_list *values, const char *name)
{
    string_list lists = values_all(arena, values, name);

    return lists.count ? strings_split(arena, strings_join(arena, &lists, ","), ',') : lists;
}
