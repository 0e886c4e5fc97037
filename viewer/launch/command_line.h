/* What can be read from the words that start a job. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Finds a command as a shell would, and gives its path with all links followed. */
bool command_line_find(const char *command, char path[PATH_MAX]);

/* Whether a shell takes a word as it is. */
bool command_line_plain(const char *word);

/* The words, quoted for a shell. The caller frees the result. */
char *command_line_quoted(char *const *argv);
