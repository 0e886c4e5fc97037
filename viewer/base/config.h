/* Reads INI files as users save them, and names the place and the cause of a mistake. */
#pragma once

#include "base/error.h"

#include <stddef.h>

enum { CONFIG_MAX_BYTES = 1 << 16 };

/* Takes one `key = value`. On a mistake it sets the error, to which the place is then added. */
typedef bool config_take(void *context, const char *section, const char *key, const char *value,
                         struct error *error);

/* Messages start with "NAME:LINE: ". */
bool config_parse(const char *name, const void *bytes, size_t size, config_take *take,
                  void *context, struct error *error);
bool config_read(const char *path, config_take *take, void *context, struct error *error);

/*
 * The index of a word in a list that ends with NULL, whatever its case. If it is absent, returns -1
 * and names the nearest one in the error; `what` says what the word was meant to be.
 */
int config_choose(const char *word, const char *const *choices, const char *what,
                  struct error *error);
bool config_flag(const char *word, bool *flag, struct error *error);
