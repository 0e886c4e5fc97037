#include "powerdiff/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct line {
    char text[31];
    uint8_t length;
};

static bool cannot_write(const char *path, struct failure *failure)
{
    return failure_set(failure, "cannot write %s: %s", path, strerror(errno));
}

bool numbers_can_write(const char *path, struct failure *failure)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (file >= 0) {
        close(file);
        unlink(path);
        return true;
    }
    return (errno == EEXIST && (access(path, W_OK) == 0 || errno == ENOENT)) ||
           cannot_write(path, failure);
}

/* Halves get the digits of an f32, so that a program without half types reads them exactly too. */
static void format(enum element_type type, double value, struct line *line)
{
    /* The sign of a NaN means nothing and differs between CPUs. */
    line->length = snprintf(line->text, sizeof line->text, "%.*g\n", type == ELEMENT_F64 ? 17 : 9,
                            isnan(value) ? NAN : value);
}

static bool write_lines(FILE *file, enum element_type type, const void *values, size_t count)
{
    /* Formatting is the slow part, and a half type has few values: each is formatted once. */
    struct line *known = element_size(type) == 2 ? calloc(UINT16_MAX + 1, sizeof *known) : NULL;
    bool ok = true;
    for (size_t i = 0; i < count && ok; i++) {
        struct line fresh = {.length = 0};
        struct line *line = known ? &known[((const uint16_t *)values)[i]] : &fresh;
        if (line->length == 0)
            format(type, element_get(type, values, i), line);
        ok = fwrite_unlocked(line->text, 1, line->length, file) == line->length;
    }
    free(known);
    return ok;
}

bool numbers_write(const char *path, enum element_type type, const void *values, size_t count,
                   struct failure *failure)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return cannot_write(path, failure);
    bool written = write_lines(file, type, values, count) || cannot_write(path, failure);
    return (fclose(file) == 0 || cannot_write(path, failure)) && written;
}
