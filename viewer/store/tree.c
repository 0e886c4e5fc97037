#include "store/tree.h"

#include "base/array.h"

/* Visitors may rely on this, and index the catalog by a sample's process. */
static bool samples_fit(const struct tree_walk *walk, const struct chunk *chunk)
{
    const struct wire_sample *samples = walk->batch->samples;
    for (size_t i = 0; i < arrlenu(samples); i++) {
        if (samples[i].process >= arrlenu(walk->catalog->processes) ||
            (i > 0 && samples[i].process <= samples[i - 1].process) ||
            samples[i].begin < chunk->begin || samples[i].end > chunk->end) {
            chunk_mark_damaged(walk->file, chunk->offset);
            return false;
        }
    }
    return true;
}

static bool load(const struct tree_walk *walk, const struct chunk *chunk, unsigned tables,
                 unsigned more_columns)
{
    unsigned asked = walk->request->columns;
    unsigned columns = asked ? asked | more_columns : WIRE_ALL_COLUMNS;
    tables = wire_tables_needed(tables);
    return walk->file->format->holds(chunk, tables) &&
           chunk_read_tables(walk->file, chunk, walk->batch, tables, columns) &&
           samples_fit(walk, chunk);
}

static bool detail_affordable(const struct recording_walk *request, const struct chunk *frame)
{
    double bytes = 0;
    for (int table = 0; table < WIRE_TABLES; table++)
        bytes += request->detail_tables & WIRE_BIT(table) ? frame->sizes[table] : 0;
    return request->detail_budget == 0 ||
           bytes <= request->detail_budget * (double)(frame->end - frame->begin);
}

static bool walk_chunk(const struct tree_walk *walk, const struct chunk *chunk, int64_t floor)
{
    const struct recording_walk *request = walk->request;
    if (chunk->end < request->from || chunk->begin > request->to)
        return true;
    if (walk->cancel && walk->cancel->wanted(walk->cancel->context))
        return false;
    bool totals = request->totals_suffice &&
                  request->totals_suffice(request->context, chunk->begin, chunk->end);

    if (chunk->level > 0) {
        /* Its children stand in for a summary that lacks a table or is damaged. */
        if (totals && load(walk, chunk, request->tables, 0))
            return request->visit(request->context, walk->batch);
        return tree_walk(walk, chunk->last_child, MAX(floor, chunk->before[CHUNK_SAMPLES]),
                         chunk->level);
    }
    bool detail = !totals && request->detail_tables && detail_affordable(request, chunk);
    if ((detail && load(walk, chunk, request->detail_tables, request->detail_columns)) ||
        load(walk, chunk, request->tables, 0))
        return request->visit(request->context, walk->batch);
    return true;
}

bool tree_walk(const struct tree_walk *walk, int64_t newest, int64_t floor, int parent_level)
{
    struct chunk *siblings = NULL, chunk;
    for (; chunk_follow(walk->file, newest, floor, CHUNK_SAMPLES, &chunk);
         newest = chunk.before[CHUNK_SAMPLES]) {
        if (chunk.level < parent_level)
            arrput(siblings, chunk);
    }
    bool going = true;
    size_t count = arrlenu(siblings);
    for (size_t i = 0; i < count && going; i++)
        going = walk_chunk(walk, &siblings[walk->request->newest_first ? i : count - 1 - i], floor);
    arrfree(siblings);
    return going;
}
