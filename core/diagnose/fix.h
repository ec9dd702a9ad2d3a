/* The commands that findings offer as fixes. Each %s stands for an argument. */
#pragma once

#include "core/base/strings.h"

#define FIXES(X)                                                                                   \
    X(DETECT_PROFILES, "profile detect --create")                                                  \
    X(CREATE_PROFILE, "profile create --identifier %s --display-name %s")                          \
    X(ENABLE_PROFILE, "profile enable %s")                                                         \
    X(SET_IDENTIFIER, "profile edit %s --identifier %s")                                           \
    X(ADD_TOLERATION, "toleration add %s --toleration %s")                                         \
    X(SET_TOLERATION_KEY, "toleration edit %s %s --key %s")                                        \
    X(REPAIR_IMAGE, "image repair %s")                                                             \
    X(RECOMMEND, "%s recommend %s %s")                                                             \
    X(TAINT, "node taint %s %s:NoSchedule")                                                        \
    X(UNBLOCK, "unblock %s/%s")                                                                    \
    X(START, "start %s/%s")                                                                        \
    X(STOP, "stop %s/%s")                                                                          \
    X(REQUEUE, "requeue %s/%s --queue %s")                                                         \
    X(RESUME_QUEUE, "queue resume %s/%s")                                                          \
    X(CORDON, "node cordon %s")                                                                    \
    X(DRAIN, "node drain %s")                                                                      \
    X(UNCORDON, "node uncordon %s")                                                                \
    X(CREATE_FLAVOR, "queue create resourceflavor/%s")                                             \
    X(CREATE_LOCAL_QUEUE, "queue create localqueue/%s/%s --cluster-queue %s")                      \
    X(CREATE_DEFAULT_QUEUE, "queue create localqueue/%s/default --cluster-queue %s --default")     \
    X(SET_DEFAULT_QUEUE, "queue set-default localqueue/%s/%s")                                     \
    X(SET_QUOTA, "queue set-quota clusterqueue/%s")

#define FIX_ENUM(id, line) FIX_##id,
enum fix { FIXES(FIX_ENUM) FIX_COUNT };

/* The quoted command line. Arguments beyond the last %s follow as words of their own. */
const char *fix_line(struct arena *arena, enum fix fix, const string_list *arguments);
