/* Operands that name an object together with its kind. */
#pragma once

#include "tui/cli/command.h"

/* Resolves KIND/[NAMESPACE/]NAME among `kinds`, loading that kind if need be. NULL on failure. */
const struct object *find_typed(const struct call *call, const char *operand, kind_set kinds,
                                struct error *err);
/* The same, and loads the owners of unknown kinds in its project. */
const struct object *find_workload(const struct call *call, const char *operand, kind_set kinds,
                                   struct error *err);
/* Those that people call so, as kubectl does; 0 if there is none. */
kind_set kinds_called(const char *word);
/* The kinds that an operand of that form starts with; 0 if it is of another form. */
kind_set typed_kinds(struct arena *arena, const char *operand);
/* How such operands start, without the slash. */
string_list kind_words(struct arena *arena, kind_set kinds);
/* The operand that find_typed reads back. */
const char *typed_operand(struct arena *arena, struct target target);
/* Resolves [NAMESPACE/]NAME among one kind. */
const struct object *find_named(const struct call *call, enum kind_id id, const char *operand,
                                struct error *err);
/* The namespace that -n or the operand confines a COMMAND_ONE_PROJECT to; else NULL. */
const char *only_namespace(const struct call *call);
