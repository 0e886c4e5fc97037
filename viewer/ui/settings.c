#include "ui/settings.h"

#include "ui/config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char file_name[] = "settings.ini";
const struct settings settings_default = {.theme = "dark", .mouse = true};

static bool take_line(void *context, const char *section, const char *key, const char *value,
                      struct error *error)
{
    struct settings *settings = context;
    if (section[0] && config_choose(section, (const char *[]){"viewer", NULL}, "section", error))
        return false;
    int index =
        config_choose(key, (const char *[]){"theme", "patterns", "mouse", NULL}, "setting", error);
    if (index != 0)
        return index > 0 &&
               config_flag(value, index == 1 ? &settings->patterns : &settings->mouse, error);
    snprintf(settings->theme, sizeof settings->theme, "%s", value);
    return value[0] || error_set(error, "the name of the theme is missing");
}

bool settings_load(struct settings *settings, struct error *error)
{
    char *path = config_path(file_name);
    *settings = settings_default;
    bool done = !path || access(path, F_OK) != 0 || config_read(path, take_line, settings, error);
    if (!done)
        *settings = settings_default;
    free(path);
    return done;
}

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static bool replace_file(const char *path, const struct settings *settings)
{
    char draft[4096];
    snprintf(draft, sizeof draft, "%s.%d", path, (int)getpid());
    FILE *file = fopen(draft, "we");
    if (!file)
        return false;
    fprintf(file,
            "# mpitop writes this file anew when you change a setting.\n"
            "[viewer]\ntheme = %s\npatterns = %s\nmouse = %s\n",
            settings->theme, settings->patterns ? "yes" : "no", settings->mouse ? "yes" : "no");
    if (fclose(file) == 0 && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

bool settings_save(const struct settings *settings, struct error *error)
{
    struct settings before;
    if (!settings_load(&before, error))
        return false;
    char *path = config_path(file_name);
    if (!path)
        return error_set(error, "cannot save the settings: HOME is not set");
    make_folders(path);
    char *target = realpath(path, NULL); /* a link into a folder of dotfiles stays a link */
    bool done = replace_file(target ? target : path, settings) ||
                error_set(error, "cannot save %s: %s", path, strerror(errno));
    free(target);
    free(path);
    return done;
}
