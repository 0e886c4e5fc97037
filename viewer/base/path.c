#include "base/path.h"

#include "base/array.h"

#include <dirent.h>
#include <fnmatch.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

char *path_join(const char *folder, const char *name, const char *suffix)
{
    size_t size = strlen(folder) + strlen(name) + strlen(suffix) + sizeof "/";
    char *path = array_zeroed(size, 1);
    snprintf(path, size, "%s/%s%s", folder, name, suffix);
    return path;
}

static char *of_user(const char *variable, const char *in_home, const char *relative)
{
    const char *folder = getenv(variable), *home = getenv("HOME");
    if (folder && *folder == '/')
        return path_join(folder, "mpitop/", relative);
    return home ? path_join(home, in_home, relative) : NULL;
}

char *path_of_settings(const char *relative)
{
    return of_user("XDG_CONFIG_HOME", ".config/mpitop/", relative);
}

char *path_of_state(const char *relative)
{
    return of_user("XDG_STATE_HOME", ".local/state/mpitop/", relative);
}

bool path_is_file(const char *path, int mode)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, mode) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

void path_list(char ***paths, const char *folder, const char *pattern)
{
    struct dirent **entries = NULL;
    int count = folder ? scandir(folder, &entries, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        if (fnmatch(pattern, entries[i]->d_name, FNM_PERIOD) == 0)
            arrput(*paths, path_join(folder, entries[i]->d_name, ""));
        free(entries[i]);
    }
    free(entries);
}

void path_make_parents(const char *path)
{
    char *copy = array_text(path);
    for (char *slash = copy; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(copy, S_IRWXU);
    }
    free(copy);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void path_remove_tree(const char *folder)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void path_remove_with_folder(const char *path)
{
    char *copy = array_text(path);
    if (unlink(path) == 0)
        rmdir(dirname(copy));
    free(copy);
}
