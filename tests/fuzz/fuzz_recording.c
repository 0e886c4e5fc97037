/*
 * Any bytes as a recording: read, queried, diagnosed and reported.
 *
 * links: export
 */
#include "fuzz/fuzz.h"

#include "base/array.h"
#include "query/query.h"
#include "report/page.h"

static const char *const specs[] = {
    "bin/node:thread/max(duration)",
    "region:site/comm:size/sum(wait)",
    "process:peer_node/all/sum(messages)",
    "length/type/count",
};

static void query_and_label(struct recording *recording, const char *spec)
{
    struct query query = {.bins = 7};
    struct table table;
    struct error error;
    char label[DIMENSION_LABEL_SIZE];
    if (!spec_parse(spec, &query.spec, &error))
        abort();
    if (!query_run(recording, &query, &table, &error))
        return;
    for (size_t row = 0; row < table.rows.count; row++)
        table_label(&table, &table.rows, row, label);
    for (size_t column = 0; column < table.columns.count; column++)
        table_label(&table, &table.columns, column, label);
    table_free(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error;
    struct fuzz_file file = fuzz_file_of(bytes, size);
    struct recording *recording = recording_open(file.path, &error);
    close(file.descriptor);
    if (!recording)
        return 0;
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        query_and_label(recording, specs[i]);
    struct recording_output output;
    for (size_t i = 0; i < recording_output_count(recording); i++)
        recording_output(recording, i, &output);
    page_report(fuzz_sink(), recording, &error);
    recording_close(recording);
    return 0;
}
