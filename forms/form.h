/* A form is a table of fields. The same table yields a command's flags, dialog, help and
 * completion. */
#pragma once

#include "core/model/cluster.h"

enum field_type {
    FIELD_TEXT,
    FIELD_SWITCH, /* takes no value, though --name=false is understood */
    FIELD_NUMBER, /* whole, from `least` to `most` */
    FIELD_CHOICE, /* one of `choices`, in any case */
    FIELD_PATH,
    FIELD_DOCUMENT, /* YAML text, for the editor; an error about it should start "line N: " */
};

enum field_flag {
    FIELD_OPERAND = 1, /* given by position instead of by --name */
    FIELD_REQUIRED = 2,
    FIELD_REPEATED = 4,   /* in a dialog, separated by spaces */
    FIELD_BATCH_ONLY = 8, /* dialogs leave it out */
    FIELD_TYPED = 16,     /* names an object of `kinds` as KIND/NAME */
    FIELD_DEPENDENT = 32, /* what it can be follows from more than the cluster: the command knows */
    FIELD_EITHER = 64,    /* a dialog needs one of these, and then hides the others */
    FIELD_LEADS = 128,    /* the command's prefill reads it, as it does the required operands */
    FIELD_THEN_PROJECT = 256, /* a dialog asks for the project, which is -n, after it */
};

/* Tables of these end with a NULL name. */
struct field {
    const char *name;
    const char *label;       /* in a dialog */
    const char *placeholder; /* in help: NAME */
    const char *help;
    enum field_type type;
    unsigned flags;
    char letter;
    const char *initial;        /* what leaving it out means, if that can be said as a value */
    const char *const *choices; /* NULL-ended */
    int64_t least, most;
    /* What this cluster offers for it, for pick lists and completion. */
    string_list (*suggest)(struct arena *arena, const struct cluster *cluster);
    /* What its values are drawn from. If nothing else says how, it names one such object. */
    kind_set kinds;
    /* Errors about a model field whose path holds this text belong to this field. */
    const char *path;
    const char *same_as; /* if it is only another name for a field: that field's */
    const char *unless;  /* a field that, if it is given, makes this one optional */
    /* For an operand after a repeated one: whether the word is meant for it. */
    bool (*recognizes)(const char *word);
    /*
     * When it applies: conditions that must all hold, separated by spaces. NAME means that NAME has
     * a value, !NAME that it has none, NAME=A|B that it is one of these. NAME is another field, or
     * a fact from the command's prefill.
     */
    const char *when;
    /* For a new object's KIND/[PROJECT/]NAME: the three fields that a dialog has in its place. */
    const struct field *parts;
};

struct value {
    const struct field *field;
    const char *text;
};

/* What was entered, in order. */
typedef VEC(struct value) value_list;

/* NULL if the form, which may be NULL itself, has no such field. */
const struct field *form_field(const struct field *form, const char *name);
/* The field that an error's `field` means: a --flag or a model path. NULL if none does. */
const struct field *form_field_for(const struct field *form, const char *error_field);
/* "--name", or the placeholder of an operand. */
const char *field_title(struct arena *arena, const struct field *field);
/* All that a choice or a switch can be; none for other fields. */
string_list field_spellings(struct arena *arena, const struct field *field);
/* Whether its `when` holds. A condition on a name that `facts` lacks counts as `unknown`. */
bool field_applies(struct arena *arena, const struct field *field, const label_map *facts,
                   bool unknown);

/* Checks `text` against the field's type, and adds it in its canonical spelling. */
bool values_add(struct arena *arena, value_list *values, const struct field *field,
                const char *text, struct error *err);
/* Fails if a required field has no value. */
bool values_complete(struct arena *arena, const value_list *values, const struct field *form,
                     struct error *err);

/* NULL, or `fallback`, if the field was not given. */
const char *values_text(const value_list *values, const char *name);
int64_t values_number(const value_list *values, const char *name, int64_t fallback);
bool values_switch(const value_list *values, const char *name, bool fallback);
string_list values_all(struct arena *arena, const value_list *values, const char *name);
/* The same for a field whose values may each be a list with commas. */
string_list values_split(struct arena *arena, const value_list *values, const char *name);
