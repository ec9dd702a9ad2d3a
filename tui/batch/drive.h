/* Driving a commit to its end, where there is no console to do it. */
#pragma once

#include "core/change/commit/commit.h"

/*
 * From the first write on, SIGHUP, SIGINT and SIGTERM are held back and stop the commit instead.
 * They stay blocked, so that its outcome is still reported.
 */
void drive_commit(struct commit *commit);
