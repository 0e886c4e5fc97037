/* Paths and folders. Callers free the paths that are returned. */
#pragma once

#include <stdbool.h>

/* "folder/name", then a suffix. */
char *path_join(const char *folder, const char *name, const char *suffix);

/* A path in the user's mpitop folder of settings, or of state; NULL if there is no home. */
char *path_of_settings(const char *relative);
char *path_of_state(const char *relative);

/* `mode` is as for access(). Both follow links. */
bool path_is_file(const char *path, int mode);
bool path_is_folder(const char *path);

/* Appends to a stb_ds array what a shell would find as FOLDER/PATTERN. `folder` may be NULL. */
void path_list(char ***paths, const char *folder, const char *pattern);

/* Makes the folders above a path, for the user alone. */
void path_make_parents(const char *path);

/* Removes a folder with all that is in it, and follows no link. */
void path_remove_tree(const char *folder);

/* Removes a file and, if that leaves it empty, its folder. */
void path_remove_with_folder(const char *path);
