/*
 * Any bytes as a statistics file, read and printed.
 *
 * links: report
 */
#include "fuzz/fuzz.h"

#include "base/array.h"
#include "import/statistics.h"
#include "report/page.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct table *tables = statistics_parse("fuzz.txt", bytes, size, &(struct error){0});
    if (tables)
        page_write_statistics(fuzz_sink(), "fuzz.txt", tables, arrlenu(tables), true);
    statistics_free(tables);
    return 0;
}
