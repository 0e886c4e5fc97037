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

/* Reads word by word, so that a line may have any length. */
struct reader {
    const char *path;
    FILE *file;
    int next; /* the character that has been read but not used */
    size_t line;
    enum element_type type;
    struct numbers *numbers;
    size_t capacity;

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
    reader->line += used == '\n' || (used == '\r' && reader->next != '\n');
}

static bool ends_line(int c)
{
    return c == '\n' || c == '\r' || c == EOF;
}

static bool ends_word(int c)
{
    return c == EOF || isspace(c) || c == ',' || c == ';' || c == '#';
}

/* Moves to the next word. Returns how many commas and semicolons stood in between. */
static size_t skip_gap(struct reader *reader)
{
    size_t separators = 0;
    while (reader->next != EOF && ends_word(reader->next)) {
        separators += reader->next == ',' || reader->next == ';';
        bool comment = reader->next == '#';
        do
            advance(reader);
        while (comment && !ends_line(reader->next));
    }
    return separators;
}

static void read_word(struct reader *reader, struct word *word)
{
    for (word->length = 0; !ends_word(reader->next) && word->length < LONGEST_WORD; advance(reader))
        word->text[word->length++] = (char)reader->next;
    word->text[word->length] = '\0';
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
    return failure_set(failure, "%s:%zu: '%s%s' %s", reader->path, reader->line, quote,
                       word->length > LONGEST_QUOTE ? "..." : "", reason);
}

static const char *why_no_number(const struct reader *reader, const struct word *word)
{
    if (memchr(word->text, '\0', word->length))
        return "is not a number; the file is binary or UTF-16, so save it as UTF-8 text";
    if (reader->numbers->count == 0)
        return "is not a number; if this line is a title or header, start it with #";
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
    numbers->last_line = reader->line;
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
        reader->doubtful_line = reader->line;
        snprintf(reader->doubtful, sizeof reader->doubtful, "%.*s,%.*s", LONGEST_QUOTE, left->text,
                 LONGEST_QUOTE, right->text);
    }
}

static bool read_words(struct reader *reader, struct failure *failure)
{
    struct word words[2] = {0};
    for (size_t i = 0;; i++) {
        struct word *word = &words[i % 2], *previous = &words[1 - i % 2];
        size_t separators = reader->next == ',';
        if (separators)
            advance(reader);
        word->joined = i > 0 && separators && !ends_word(reader->next);
        separators += skip_gap(reader);
        if (reader->next == EOF)
            return true;

        read_word(reader, word);
        if (separators > 1 && i > 0 && reader->line == reader->numbers->last_line)
            return reject(reader, word, "follows an empty field; write nan for a missing number",
                          failure);
        if (!append(reader, word, failure))
            return false;
        if (word->joined && !reader->commas_separate)
            weigh_comma(reader, previous, word);
    }
}

static void skip_byte_order_mark(struct reader *reader)
{
    for (const char *mark = "\xef\xbb\xbf"; *mark && reader->next == (unsigned char)*mark; mark++)
        advance(reader);
}

static bool cannot_read(const char *path, struct failure *failure)
{
    return failure_set(failure, "cannot read %s: %s", path, strerror(errno));
}

bool numbers_read(const char *path, enum element_type type, struct numbers *numbers,
                  struct failure *failure)
{
    *numbers = (struct numbers){.last_line = 1};
    struct reader reader = {path, fopen(path, "r"), .line = 1, .type = type, .numbers = numbers};
    if (!reader.file)
        return cannot_read(path, failure);
    advance(&reader);
    skip_byte_order_mark(&reader);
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
