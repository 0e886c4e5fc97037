/*
 * Finds the function, file and line of call sites with libdw. That can take seconds, hang on a file
 * system or crash on a file that is being rebuilt, so it is done by a process of its own.
 */
#pragma once

#include "wire/record.h"

#include <sys/types.h>

struct symbols {
    pid_t pid;
    int socket; /* -1 once the process is gone */
};

/* Forks, so call it while there is one thread. If it fails, sites keep the agents' names. */
struct symbols symbols_start(void);
void symbols_stop(struct symbols *symbols);

/* Neither blocks. Answers come in the order of the questions; their strings last until the next. */
bool symbols_ask(struct symbols *symbols, const struct wire_site *site);
bool symbols_answer(struct symbols *symbols, struct wire_site *site);
