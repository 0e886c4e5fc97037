#include "ui/settings.h"

#include "base/config.h"
#include "base/path.h"
#include "base/staging.h"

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
    char *path = path_of_settings(file_name);
    *settings = settings_default;
    bool done = !path || access(path, F_OK) != 0 || config_read(path, take_line, settings, error);
    if (!done)
        *settings = settings_default;
    free(path);
    return done;
}

bool settings_save(const struct settings *settings, struct error *error)
{
    struct settings before;
    if (!settings_load(&before, error))
        return false;
    char *path = path_of_settings(file_name);
    if (!path)
        return error_set(error, "cannot save the settings: HOME is not set");
    char text[2 * THEME_NAME_SIZE];
    int size = snprintf(text, sizeof text,
                        "# mpitop writes this file anew when you change a setting.\n"
                        "[viewer]\ntheme = %s\npatterns = %s\nmouse = %s\n",
                        settings->theme, settings->patterns ? "yes" : "no",
                        settings->mouse ? "yes" : "no");
    struct error cause;
    bool done = staging_save(path, DEFFILEMODE, text, (size_t)size, &cause) ||
                error_set(error, "cannot save %s: %.200s", path, cause.text);
    free(path);
    return done;
}
