#include "base/config.h"

#include "base/array.h"
#include "base/spelling.h"

#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

struct parser {
    const char *next, *end;
    int line, failed_line;
    config_take *take;
    void *context;
    struct error mistake;
};

/* No-break spaces count as spaces, and a # that stands alone starts a comment. */
static char *tidy(char *line)
{
    for (char *space; (space = strstr(line, "\u00a0")); *space = ' ')
        memmove(space, space + 1, strlen(space));
    for (char *mark = line; (mark = strchr(mark, '#')); mark++)
        if (mark[1] == ' ' || mark[1] == '\t' || mark[1] == '\0') {
            *mark = '\0';
            break;
        }
    return line;
}

/* Feeds inih, to count lines and to drop the indentation that it would take for a continuation. */
static char *next_line(char *line, int room, void *context)
{
    struct parser *parser = context;
    if (parser->next == parser->end || parser->failed_line)
        return NULL;
    const char *start = parser->next;
    const char *stop = start;
    while (stop < parser->end && *stop != '\n' && *stop != '\r')
        stop++;
    parser->next = stop + (stop < parser->end);
    parser->next += parser->next < parser->end && *stop == '\r' && *parser->next == '\n';
    parser->line++;
    while (start < stop && (*start == ' ' || *start == '\t'))
        start++;

    bool comment = start < stop && (*start == '#' || *start == ';');
    size_t size = comment ? 0 : (size_t)(stop - start);
    if (memchr(start, '\0', size))
        error_write(&parser->mistake, "this is not text; save the file as UTF-8");
    else if (size >= (size_t)room)
        error_write(&parser->mistake, "the line is longer than %d bytes", room - 1);
    else {
        memcpy(line, start, size);
        line[size] = '\0';
        return tidy(line);
    }
    parser->failed_line = parser->line;
    return NULL;
}

static int take_pair(void *context, const char *section, const char *key, const char *value)
{
    struct parser *parser = context;
    size_t length = strlen(value);
    char *bare = array_text(value);
    bool quoted =
        (*value == '"' || *value == '\'') && strchr(value + 1, *value) == value + length - 1;
    bare[length - quoted] = '\0';
    if (!parser->take(parser->context, section, key, bare + quoted, &parser->mistake))
        parser->failed_line = parser->line;
    free(bare);
    return true;
}

bool config_parse(const char *name, const void *bytes, size_t size, config_take *take,
                  void *context, struct error *error)
{
    if (size > CONFIG_MAX_BYTES)
        return error_set(error, "%s: the file is larger than %d bytes", name, CONFIG_MAX_BYTES);
    struct parser parser = {bytes, (const char *)bytes + size, .take = take, .context = context};
    int malformed = ini_parse_stream(next_line, &parser, take_pair, &parser);
    if (malformed)
        return error_set(error, "%s:%d: expected 'name = value' or '[section]'", name, malformed);
    if (parser.failed_line)
        return error_set(error, "%s:%d: %s", name, parser.failed_line, parser.mistake.text);
    return true;
}

bool config_read(const char *path, config_take *take, void *context, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(error, "cannot open %s: %s", path, strerror(errno));
    char *bytes = array_resize(NULL, CONFIG_MAX_BYTES + 1);
    size_t size = fread(bytes, 1, CONFIG_MAX_BYTES + 1, file);
    bool done = ferror(file) ? error_set(error, "cannot read %s: %s", path, strerror(errno))
                             : config_parse(path, bytes, size, take, context, error);
    free(bytes);
    fclose(file);
    return done;
}

int config_choose(const char *word, const char *const *choices, const char *what,
                  struct error *error)
{
    struct spelling nearest = {.typed = word};
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(word, choices[i]) == 0)
            return i;
        spelling_offer(&nearest, choices[i]);
    }
    error_write(error, "'%s' is no %s; did you mean '%s'?", word, what,
                nearest.best ? nearest.best : choices[0]);
    return -1;
}

bool config_flag(const char *word, bool *flag, struct error *error)
{
    static const char *const words[] = {"no", "yes", "off", "on", "false", "true", "0", "1", NULL};
    int index = config_choose(word, words, "answer to yes or no", error);
    if (index >= 0)
        *flag = index % 2;
    return index >= 0;
}
