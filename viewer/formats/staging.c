#include "formats/staging.h"

#include "wire/array.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>

static bool copy(char *to, size_t size, const char *first, const char *second)
{
    errno = ENAMETOOLONG;
    return (size_t)snprintf(to, size, "%s%s", first, second) < size;
}

bool staging_open(struct staging *staging, const char *path, struct error *error)
{
    char *resolved = realpath(path, NULL);
    char *for_parent = array_text(resolved ? resolved : path), *for_name = array_text(for_parent);
    bool opened =
        copy(staging->parent, sizeof staging->parent, dirname(for_parent), "") &&
        copy(staging->name, sizeof staging->name, basename(for_name), "") &&
        copy(staging->folder, sizeof staging->folder, staging->parent, "/.mpitop-export-XXXXXX") &&
        mkdtemp(staging->folder);
    if (!opened)
        error_write(error, "%s", strerror(errno));
    free(resolved);
    free(for_parent);
    free(for_name);
    return opened;
}

char *staging_path(const char *folder, const char *name, const char *suffix)
{
    size_t size = strlen(folder) + strlen(name) + strlen(suffix) + sizeof "/";
    char *path = array_zeroed(size, 1);
    snprintf(path, size, "%s/%s%s", folder, name, suffix);
    return path;
}

bool staging_publish(const struct staging *staging, const char *name, const char *suffix,
                     struct error *error)
{
    char *from = staging_path(staging->folder, name, suffix);
    char *to = staging_path(staging->parent, name, suffix);
    bool moved = rename(from, to) == 0 || error_set(error, "%s", strerror(errno));
    free(from);
    free(to);
    return moved;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void staging_close(struct staging *staging)
{
    nftw(staging->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
