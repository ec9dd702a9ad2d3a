/* What a piece of text is for. A theme gives each role its look; the names are the theme's keys. */
#pragma once

#define ROLES(X)                                                                                   \
    X(TEXT, "text")                                                                                \
    X(MUTED, "muted")                                                                              \
    X(HEADING, "heading")                                                                          \
    X(ACCENT, "accent")                                                                            \
    X(GOOD, "good")                                                                                \
    X(WARNING, "warning")                                                                          \
    X(ERROR, "error")                                                                              \
    X(ADDED, "added")                                                                              \
    X(REMOVED, "removed")                                                                          \
    X(METER, "meter")                                                                              \
    X(YAML_KEY, "yaml-key")                                                                        \
    X(BORDER, "border")                                                                            \
    X(BRAND, "brand")                                                                              \
    X(ACTIVE_TAB, "active-tab")                                                                    \
    X(SELECTED, "selected")                                                                        \
    X(INPUT, "input")                                                                              \
    X(MATCH, "match")

#define ROLE_ENUM(id, name) ROLE_##id,
enum role { ROLES(ROLE_ENUM) ROLE_COUNT };
