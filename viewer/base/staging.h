/*
 * Output that appears whole or not at all: it is written in a private folder beside its place, and
 * moved there at the end. Errors hold only the cause.
 */
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stddef.h>
#include <sys/stat.h>

struct staging {
    char folder[PATH_MAX];               /* to write in */
    char draft[PATH_MAX + NAME_MAX + 1]; /* `name` in that folder */
    char parent[PATH_MAX];
    char name[NAME_MAX + 1]; /* of the place within `parent` */
};

/* If `path` is a symbolic link, the place is what it points to. */
bool staging_open(struct staging *staging, const char *path, struct error *error);

/* Moves an entry to its place, where it replaces a file or an empty folder. */
bool staging_publish(const struct staging *staging, const char *name, const char *suffix,
                     struct error *error);

/* Removes the private folder, with whatever is still in it. */
void staging_close(struct staging *staging);

/* All of that for one file, whose folders are made if they are missing. */
bool staging_save(const char *path, mode_t mode, const void *bytes, size_t size,
                  struct error *error);
