/*
 * Any text as a SPEC, a filter and a time. The title of a SPEC must read back as the same.
 *
 * links: query simulate
 */
#include "fuzz/fuzz.h"

#include "base/array.h"
#include "base/human.h"
#include "base/utf8.h"
#include "query/spec.h"
#include "simulate/random_job.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct random_job job;
    if (!job.path[0]) {
        random_job_make(&job, 1, 1);
        unlink(job.path);
    }
    struct spec spec, again;
    struct error error;
    struct filter *filters = NULL;
    char title[SPEC_TITLE_SIZE], *text = strndup((const char *)bytes, size);
    if (spec_parse(text, &spec, &error) && (!spec_parse(spec_title(&spec, title), &again, &error) ||
                                            memcmp(&spec, &again, sizeof spec) != 0))
        abort();
    filter_parse(&job.catalog, text, &filters, &error);
    human_parse_time(text, &(int64_t){0});
    if (strpbrk(utf8_clean(text), "\033\n\t\177"))
        abort();
    arrfree(filters);
    free(text);
    return 0;
}
