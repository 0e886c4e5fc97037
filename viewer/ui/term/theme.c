#include "ui/term/theme.h"

#include "base/array.h"
#include "base/config.h"
#include "base/path.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char default_name[] = "dark";
static const unsigned char default_text[] = {
#include "dark.ini.inc"
};

#define ROLE_NAME(id, name) name,
static const char *const role_names[] = {THEME_EACH_ROLE(ROLE_NAME) NULL};

/* The 16 colours by index, the attributes in the order of their bits, and the rest. */
enum { WORD_BOLD = 16, WORD_DEFAULT = 20, WORD_ON };
/* clang-format off */
static const char *const style_words[] = {
    "black", "red", "green", "yellow", "blue", "magenta", "cyan", "white",
    "bright-black", "bright-red", "bright-green", "bright-yellow",
    "bright-blue", "bright-magenta", "bright-cyan", "bright-white",
    "bold", "dim", "underline", "reverse",
    "default", "on", NULL,
};
/* clang-format on */

static bool parse_number(const char *word, uint32_t *colour, struct error *error)
{
    size_t length = strlen(word);
    if (word[0] != '#') {
        unsigned long index = strtoul(word, NULL, 10);
        if (strspn(word, "0123456789") != length || length > 3 || index > 255)
            return error_set(error, "'%s' is no colour; write 0 to 255, or #rrggbb", word);
        *colour = COLOUR_INDEXED | (uint32_t)index;
        return true;
    }
    if (length != 7 || strspn(word + 1, "0123456789abcdefABCDEF") != 6)
        return error_set(error, "'%s' is no colour; write six digits, as in #3fa9f5", word);
    *colour = COLOUR_RGB | (uint32_t)strtoul(word + 1, NULL, 16);
    return true;
}

/* Takes one word of "[ATTRIBUTE]... [COLOUR] [on COLOUR]". `slot` is where the next colour goes. */
static bool take_word(const char *word, struct style *style, uint32_t **slot, struct error *error)
{
    uint32_t colour = COLOUR_NONE;
    if (word[0] == '#' || isdigit((unsigned char)word[0])) {
        if (!parse_number(word, &colour, error))
            return false;
    } else {
        int index = config_choose(word, style_words, "colour or attribute", error);
        if (index < 0)
            return false;
        if (index == WORD_ON)
            *slot = &style->background;
        else if (index == WORD_DEFAULT)
            colour = COLOUR_DEFAULT;
        else if (index >= WORD_BOLD)
            style->attributes |= 1U << (index - WORD_BOLD);
        else
            colour = COLOUR_INDEXED | (uint32_t)index;
    }
    if (colour && **slot)
        return error_set(error, "'%s' is one colour too many; a background follows 'on'", word);
    **slot |= colour;
    return true;
}

static bool parse_style(const char *value, struct style *style, struct error *error)
{
    static const char gaps[] = " \t,";
    char words[256], *rest;
    snprintf(words, sizeof words, "%s", value);
    *style = (struct style){0};
    uint32_t *slot = &style->foreground;
    for (char *word = strtok_r(words, gaps, &rest); word; word = strtok_r(NULL, gaps, &rest))
        if (!take_word(word, style, &slot, error))
            return false;
    if (slot == &style->background && !style->background)
        return error_set(error, "a colour must follow 'on'");
    if (!style->foreground && !style->background && !style->attributes)
        return error_set(error, "the colour is missing");
    return true;
}

static bool take_line(void *context, const char *section, const char *key, const char *value,
                      struct error *error)
{
    struct theme *theme = context;
    if (!section[0])
        return error_set(error, "'%s' belongs under [colours] or [theme]", key);
    int part = config_choose(section, (const char *[]){"theme", "colours", "colors", NULL},
                             "section", error);
    if (part == 0)
        return config_choose(key, (const char *[]){"patterns", NULL}, "option", error) == 0 &&
               config_flag(value, &theme->patterns, error);
    int role = part < 0 ? -1 : config_choose(key, role_names, "role", error);
    return role >= 0 && parse_style(value, &theme->styles[role], error);
}

struct theme theme_default(void)
{
    struct theme theme = {0};
    struct error never;
    strcpy(theme.name, default_name); /* NOLINT: it fits */
    config_parse(default_name, default_text, sizeof default_text, take_line, &theme, &never);
    return theme;
}

bool theme_parse(const char *name, const void *bytes, size_t size, struct theme *theme,
                 struct error *error)
{
    struct theme parsed = theme_default();
    if (!config_parse(name, bytes, size, take_line, &parsed, error))
        return false;
    snprintf(parsed.name, sizeof parsed.name, "%s", name);
    *theme = parsed;
    return true;
}

/* The user's files come first, so that they replace installed ones of the same name. */
static char **find_files(const char *installed)
{
    char *own = path_of_settings("themes"), **files = NULL;
    path_list(&files, own, "*.ini");
    path_list(&files, installed, "*.ini");
    free(own);
    return files;
}

/* The names of the files, then the built-in theme's, then NULL. */
static char **name_files(char *const *files)
{
    char **names = NULL;
    for (size_t i = 0; i < arrlenu(files); i++) {
        arrput(names, array_text(basename(files[i])));
        *strrchr(arrlast(names), '.') = '\0';
    }
    arrput(names, array_text(default_name));
    arrput(names, NULL);
    return names;
}

static bool read_file(const char *path, const char *name, struct theme *theme, struct error *error)
{
    struct theme parsed = theme_default();
    if (path && !config_read(path, take_line, &parsed, error))
        return false;
    snprintf(parsed.name, sizeof parsed.name, "%s", name);
    *theme = parsed;
    return true;
}

bool theme_load(const char *name, const char *installed, struct theme *theme, struct error *error)
{
    const char *suffix = strrchr(name, '.');
    if (strchr(name, '/') || (suffix && strcmp(suffix, ".ini") == 0))
        return read_file(name, name, theme, error);

    char **files = find_files(installed), **names = name_files(files);
    int index = config_choose(name, (const char *const *)names, "theme", error);
    bool done = index >= 0 &&
                read_file(index < arrlen(files) ? files[index] : NULL, names[index], theme, error);
    text_free_all(names);
    text_free_all(files);
    return done;
}

char *theme_after(const char *current, const char *installed)
{
    char **files = find_files(installed), **names = name_files(files);
    const char *first = default_name, *next = NULL;
    for (size_t i = 0; names[i]; i++) {
        if (strcasecmp(names[i], first) < 0)
            first = names[i];
        if (strcasecmp(names[i], current) > 0 && (!next || strcasecmp(names[i], next) < 0))
            next = names[i];
    }
    char *name = array_text(next ? next : first);
    text_free_all(names);
    text_free_all(files);
    return name;
}

struct theme theme_for_depth(const struct theme *theme, enum depth depth)
{
    struct theme shown = *theme;
    struct style *text = &shown.styles[ROLE_TEXT];
    text->foreground = text->foreground ? text->foreground : COLOUR_DEFAULT;
    text->background = text->background ? text->background : COLOUR_DEFAULT;
    if (depth >= DEPTH_256)
        return shown;

    shown.patterns = true;
    uint32_t paper = colour_reduce(text->background, depth);
    for (int role = 0; role < ROLES; role++) {
        struct style *style = &shown.styles[role];
        bool marks = role == ROLE_SELECTED || role == ROLE_TAB || role == ROLE_MATCH;
        style->foreground = colour_reduce(style->foreground, depth);
        style->background = colour_reduce(style->background, depth);
        if (marks && style->background == paper)
            *style = (struct style){text->foreground, paper, style->attributes | STYLE_REVERSE};
        else if (style->foreground == (style->background ? style->background : paper))
            style->foreground = colour_reduce(COLOUR_INDEXED | 8, depth);
    }
    return shown;
}
