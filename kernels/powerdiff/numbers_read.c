#include "powerdiff/numbers.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Long enough for the exact decimal form of any double. */
enum { LONGEST_WORD = 1100, LONGEST_QUOTE = 40 };

static const char digits[] = "0123456789";

struct word {
    char text[LONGEST_WORD + 1];
    size_t length;
    bool joined; /* to the word before it, by a comma and nothing else */
};

/* Both count from 1. Commas and semicolons start new columns; blanks do not. */
struct place {
    size_t line, column;
};

/* Reads word by word, so that a line may have any length. */
struct reader {
    const char *path;
    FILE *file;
    int next; /* the character that has been read but not used */
    struct place place;
    enum element_type type;
    struct numbers *numbers;
    size_t capacity;

    /*
     * Skipping an empty cell would shift all later numbers. But an empty field at either end of a
     * line is mere padding, if no line has a number in its column.
     */
    struct place first, latest; /* of the numbers so far */
    size_t widest;              /* the highest column with a number */
    bool padded;                /* the line of the latest number goes on with an empty field */
    struct place padding;       /* the leftmost such field, of the lines before the last */

    /*
     * "1,5" and "1,500" are two numbers to some and one to others. Such commas are taken as
     * separators only if another comma in the file cannot be anything else.
     */
    bool commas_separate;
    size_t doubtful_line;
    char doubtful[2 * LONGEST_QUOTE + 2];
};

static void advance(struct reader *reader)
{
    int used = reader->next;
    reader->next = getc_unlocked(reader->file);
    if (used == '\n' || (used == '\r' && reader->next != '\n'))
        reader->place = (struct place){reader->place.line + 1, 1};
}

static bool ends_word(int c)
{
    return c == EOF || isspace(c) || c == ',' || c == ';';
}

/* Moves to the next word. Returns whether just one comma stood in between. */
static bool skip_gap(struct reader *reader)
{
    bool comma = reader->next == ',';
    size_t length = 0;
    for (; reader->next != EOF && ends_word(reader->next); advance(reader), length++) {
        if (!isspace(reader->next)) {
            reader->place.column++;
            reader->padded |= reader->place.line == reader->latest.line;
        }
    }
    return comma && length == 1;
}

static void skip_line(struct reader *reader)
{
    while (reader->next != '\n' && reader->next != '\r' && reader->next != EOF)
        advance(reader);
}

static void read_word(struct reader *reader, struct word *word)
{
    static const char byte_order_mark[3] = {'\xef', '\xbb', '\xbf'};
    word->length = 0;
    for (; !ends_word(reader->next) && word->length < LONGEST_WORD; advance(reader)) {
        word->text[word->length++] = (char)reader->next;
        if (word->length == 3 && memcmp(word->text, byte_order_mark, 3) == 0)
            word->length = 0;
    }
    word->text[word->length] = '\0';
}

/* Reads the next word that is not in a comment. Returns false at the end of the file. */
static bool next_word(struct reader *reader, struct word *word)
{
    for (;;) {
        word->joined = skip_gap(reader) && reader->place.line == reader->latest.line;
        if (reader->next == EOF)
            return false;
        read_word(reader, word);
        /* Only a # by itself: a spreadsheet's #N/A stands for a number, and must not vanish. */
        if (word->length == 1 && word->text[0] == '#')
            skip_line(reader);
        else if (word->length > 0)
            return true;
    }
}

static bool reject(const struct reader *reader, const struct word *word, const char *reason,
                   struct failure *failure)
{
    /* Bytes from the file must not reach a terminal as they are. */
    char quote[4 * LONGEST_QUOTE + 1] = "", *end = quote;
    for (size_t i = 0; i < word->length && i < LONGEST_QUOTE; i++) {
        unsigned char c = word->text[i];
        end += sprintf(end, c >= ' ' && c <= '~' ? "%c" : "\\x%02x", c);
    }
    return failure_set(failure, "%s:%zu: '%s%s' %s", reader->path, reader->place.line, quote,
                       word->length > LONGEST_QUOTE ? "..." : "", reason);
}

static const char *why_no_number(const struct reader *reader, const struct word *word)
{
    if (memchr(word->text, '\0', word->length))
        return "is not a number; the file is binary or UTF-16, so save it as UTF-8 text";
    if (word->text[0] == '"' && reader->next == ',')
        return "is cut off by a comma; write decimals with a point, and leave thousands unmarked";
    if (reader->numbers->count == 0 || word->text[0] == '#')
        return "is not a number; to skip a title, header or comment, put '# ' before it";
    return "is not a number";
}

/* strtod, but also for a number in quotes and for Fortran's 1.5D+03. Sets errno like strtod. */
static bool convert(const struct word *word, enum element_type type, double *value)
{
    char text[LONGEST_WORD + 1];
    size_t quotes = word->length > 2 && word->text[0] == '"' && word->text[word->length - 1] == '"';
    size_t length = word->length - 2 * quotes;
    memcpy(text, word->text + quotes, length);
    text[length] = '\0';
    for (;;) {
        char *end;
        errno = 0;
        /* Going through a double would round a float twice. */
        *value = type == ELEMENT_F32 ? strtof(text, &end) : strtod(text, &end);
        if (end == text || (*end != 'D' && *end != 'd') || strpbrk(text, "xX"))
            return end == text + length;
        *end = 'e';
    }
}

static bool append(struct reader *reader, const struct word *word, struct failure *failure)
{
    struct numbers *numbers = reader->numbers;
    double value;
    if (!convert(word, reader->type, &value) || !ends_word(reader->next))
        return reject(reader, word, why_no_number(reader, word), failure);
    bool meant_finite = !isinf(value) || errno == ERANGE;

    if (numbers->count == reader->capacity) {
        reader->capacity = reader->capacity ? 2 * reader->capacity : 1024;
        void *values = reallocarray(numbers->values, reader->capacity, element_size(reader->type));
        if (!values)
            return reject(reader, word, "does not fit in memory any more", failure);
        numbers->values = values;
    }
    element_set(reader->type, numbers->values, numbers->count, value);
    if (meant_finite && isinf(element_get(reader->type, numbers->values, numbers->count))) {
        char reason[32];
        snprintf(reason, sizeof reason, "is too large for %s", element_names[reader->type]);
        return reject(reader, word, reason, failure);
    }
    numbers->count++;
    numbers->last_line = reader->place.line;
    return true;
}

/* Whether "left,right" could be a decimal comma (1,5 or 1.234,5) or mark thousands (1,234.5). */
static bool could_be_one_number(const struct word *left, const struct word *right)
{
    const char *rest = left->text + strspn(left->text, "+-");
    rest += strspn(rest, digits);
    bool whole = *rest == '\0';
    bool grouped = *rest == '.' && strspn(rest + 1, digits) == 3 && rest[4] == '\0';
    size_t right_digits = strspn(right->text, digits);

    bool decimal = (whole || grouped) && !left->joined && right_digits && !strchr(right->text, '.');
    return decimal || (whole && right_digits == 3);
}

static void weigh_comma(struct reader *reader, const struct word *left, const struct word *right)
{
    if (!could_be_one_number(left, right)) {
        reader->commas_separate = true;
    } else if (!reader->doubtful_line) {
        reader->doubtful_line = reader->place.line;
        snprintf(reader->doubtful, sizeof reader->doubtful, "%.*s,%.*s", LONGEST_QUOTE, left->text,
                 LONGEST_QUOTE, right->text);
    }
}

/* Takes note of where the number just read stands. Fails if that shows a cell to be empty. */
static bool check_no_cell_is_empty(struct reader *reader, struct failure *failure)
{
    struct place here = reader->place,
                 after_latest = {reader->latest.line, reader->latest.column + 1}, empty = {0};
    if (!reader->first.line)
        reader->first = here;
    if (here.line == after_latest.line) {
        if (here.column > after_latest.column)
            empty = after_latest;
    } else if (here.column != reader->first.column) {
        empty = here.column > reader->first.column
                    ? (struct place){here.line, reader->first.column}
                    : (struct place){reader->first.line, here.column};
    } else if (reader->padded &&
               (!reader->padding.line || after_latest.column < reader->padding.column)) {
        reader->padding = after_latest;
    }
    reader->latest = here;
    reader->padded = false;
    reader->widest = here.column > reader->widest ? here.column : reader->widest;
    if (reader->padding.line && reader->padding.column <= reader->widest)
        empty = reader->padding;
    return !empty.line ||
           failure_set(failure, "%s:%zu: column %zu is empty; write nan for a missing number",
                       reader->path, empty.line, empty.column);
}

static bool read_words(struct reader *reader, struct failure *failure)
{
    struct word words[2] = {0};
    for (int i = 0; next_word(reader, &words[i]); i = !i) {
        if (!append(reader, &words[i], failure) || !check_no_cell_is_empty(reader, failure))
            return false;
        if (words[i].joined && !reader->commas_separate)
            weigh_comma(reader, &words[!i], &words[i]);
    }
    return true;
}

static bool cannot_read(const char *path, struct failure *failure)
{
    return failure_set(failure, "cannot read %s: %s", path, strerror(errno));
}

bool numbers_read(const char *path, enum element_type type, struct numbers *numbers,
                  struct failure *failure)
{
    *numbers = (struct numbers){.last_line = 1};
    struct reader reader = {path, fopen(path, "r"), .place = {1, 1}, .type = type,
                            .numbers = numbers};
    if (!reader.file)
        return cannot_read(path, failure);
    advance(&reader);
    bool ok = read_words(&reader, failure) && (!ferror(reader.file) || cannot_read(path, failure));
    fclose(reader.file);

    if (ok && reader.doubtful_line && !reader.commas_separate)
        return failure_set(
            failure,
            "%s:%zu: '%s' could be one number or two; write decimals with a point, leave "
            "thousands unmarked, and put a blank between numbers",
            path, reader.doubtful_line, reader.doubtful);
    return ok;
}
