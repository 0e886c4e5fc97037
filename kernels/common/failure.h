/*
 * Why a call failed, as a sentence for the user. A function that can fail takes a
 * `struct failure *` last and returns false or NULL. The libraries never print or exit.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct failure {
    char text[1024];
};

/* Formats the text and yields false, for `return failure_set(...)`. */
#define failure_set(failure, ...)                                                                  \
    (snprintf((failure)->text, sizeof(failure)->text, __VA_ARGS__), false)
