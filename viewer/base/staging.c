#include "base/staging.h"

#include "base/array.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    if (opened)
        snprintf(staging->draft, sizeof staging->draft, "%s/%s", staging->folder, staging->name);
    else
        error_write(error, "%s", strerror(errno));
    free(resolved);
    free(for_parent);
    free(for_name);
    return opened;
}

bool staging_publish(const struct staging *staging, const char *name, const char *suffix,
                     struct error *error)
{
    char *from = path_join(staging->folder, name, suffix);
    char *to = path_join(staging->parent, name, suffix);
    bool moved = rename(from, to) == 0 || error_set(error, "%s", strerror(errno));
    free(from);
    free(to);
    return moved;
}

void staging_close(struct staging *staging)
{
    path_remove_tree(staging->folder);
}

bool staging_save(const char *path, mode_t mode, const void *bytes, size_t size,
                  struct error *error)
{
    struct staging staging;
    path_make_parents(path);
    if (!staging_open(&staging, path, error))
        return false;
    int file = open(staging.draft, O_WRONLY | O_CREAT | O_CLOEXEC, mode);
    errno = file < 0 ? errno : ENOSPC; /* for a short write */
    bool written = file >= 0 && write(file, bytes, size) == (ssize_t)size;
    written &= file >= 0 && close(file) == 0;
    bool saved = written ? staging_publish(&staging, staging.name, "", error)
                         : error_set(error, "%s", strerror(errno));
    staging_close(&staging);
    return saved;
}
