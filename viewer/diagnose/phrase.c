#include "diagnose/phrase.h"

#include "base/human.h"
#include "base/utf8.h"
#include "query/dimension.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LINE_SIZE = 1536, LONGEST_LIST = 24 };

struct phrase phrase(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

char *phrase_sentence(const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (line[0] >= 'a' && line[0] <= 'z')
        line[0] += 'A' - 'a';
    return array_text(utf8_clean(line));
}

static int by_rank(const void *left, const void *right)
{
    return *(const int32_t *)left - *(const int32_t *)right;
}

int32_t *phrase_rank_numbers(const struct catalog *catalog, const uint32_t *processes)
{
    int32_t *ranks = NULL;
    for (ptrdiff_t i = 0; i < arrlen(processes); i++)
        if (catalog_process(catalog, processes[i])->record.rank >= 0)
            arrput(ranks, catalog_process(catalog, processes[i])->record.rank);
    if (!ranks)
        return NULL;
    qsort(ranks, arrlenu(ranks), sizeof *ranks, by_rank);
    size_t kept = 1;
    for (size_t i = 1; i < arrlenu(ranks); i++)
        if (ranks[i] != ranks[kept - 1])
            ranks[kept++] = ranks[i];
    arrsetlen(ranks, kept);
    return ranks;
}

struct phrase phrase_rank(const struct catalog *catalog, uint32_t process)
{
    const struct wire_process *record = &catalog_process(catalog, process)->record;
    struct phrase name = record->rank < 0 ? phrase("process %d", record->pid)
                         : arrlen(catalog->steps) > 1
                             ? phrase("rank %d of step %u", record->rank, record->step)
                             : phrase("rank %d", record->rank);
    return arrlen(catalog->nodes) > 1 ? phrase("%s (%s)", name.text, record->host) : name;
}

struct phrase phrase_ranks(const struct catalog *catalog, const uint32_t *processes)
{
    if (arrlen(processes) == 1)
        return phrase_rank(catalog, processes[0]);
    int32_t *ranks = phrase_rank_numbers(catalog, processes);
    struct short_text list = human_list(ranks, arrlenu(ranks));
    bool listed = arrlen(ranks) == arrlen(processes) && arrlen(ranks) <= 16 &&
                  strlen(list.text) <= LONGEST_LIST;
    arrfree(ranks);
    return listed ? phrase("ranks %s", list.text)
                  : phrase("%s ranks", human_integer(arrlen(processes)).text);
}

static struct phrase phrase_site(const struct catalog *catalog, uint32_t id)
{
    const struct wire_site *site = catalog_site(catalog, id);
    if (*site->file && site->line)
        return phrase("%s:%u", basename(site->file), site->line);
    if (*site->function)
        return phrase("%s (%#llx)", site->function, (long long)site->offset);
    char label[DIMENSION_LABEL_SIZE];
    return phrase("%s", dimension_label(catalog, DIMENSION_SITE, id, label));
}

struct phrase phrase_call(const struct catalog *catalog, uint32_t type, uint32_t site)
{
    const char *name = catalog_type_name(catalog, type);
    return site < WIRE_FIRST_ID ? phrase("%s", name)
                                : phrase("%s at %s", name, phrase_site(catalog, site).text);
}

struct phrase phrase_burst(const struct catalog *catalog, uint32_t region, uint32_t after,
                           uint32_t until)
{
    struct phrase lines = {""};
    if (after >= WIRE_FIRST_ID && until >= WIRE_FIRST_ID && after != until)
        lines = phrase(" between %s and %s", phrase_site(catalog, after).text,
                       phrase_site(catalog, until).text);
    else if (after >= WIRE_FIRST_ID)
        lines = phrase(after == until ? " between the calls at %s" : " after %s",
                       phrase_site(catalog, after).text);
    else if (until >= WIRE_FIRST_ID)
        lines = phrase(" before %s", phrase_site(catalog, until).text);
    if (region < WIRE_FIRST_ID)
        return lines;
    char label[DIMENSION_LABEL_SIZE];
    return phrase(" in %s%s", dimension_label(catalog, DIMENSION_REGION, region, label),
                  lines.text);
}
