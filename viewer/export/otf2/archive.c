/*
 * The library holds a file and megabytes of buffers for each location that is being written. So
 * events go to a spool first, and from there to the archive one location at a time.
 */
#include "export/otf2/archive.h"

#include "base/array.h"
#include "base/text.h"
#include "export/otf2/trace.h"
#include "profile/run.h"

#include <string.h>

/* Reading the recording takes about this much of the time. */
#define READING_SHARE 0.6

struct archive {
    OTF2_Archive *handle;
    struct otf2_trace trace;
    const struct progress *progress;
    struct error *error;
    bool failed;

    OTF2_EvtWriter *writer; /* of the current location */
    uint64_t time;
    double written, spooled; /* bytes */
};

static OTF2_ErrorCode note_failure(void *context, const char *file, uint64_t line,
                                   const char *function, OTF2_ErrorCode code, const char *format,
                                   va_list arguments)
{
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    struct archive *archive = context;
    if (code > OTF2_SUCCESS && !archive->failed) {
        error_write(archive->error, "%s", OTF2_Error_GetDescription(code));
        archive->failed = true;
    }
    return code;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)context, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

/* Refusing a second chunk makes the library flush the first; it would otherwise hold 128 MiB. */
static void *lend_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                        uint64_t size)
{
    (void)context, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = array_resize(NULL, size));
}

static void free_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool final)
{
    (void)context, (void)type, (void)location, (void) final;
    free(*chunk);
    *chunk = NULL;
}

static bool report_reading(void *context, double fraction)
{
    const struct archive *archive = context;
    return archive->progress->report(archive->progress->context, fraction * READING_SHARE);
}

static bool write_piece(void *context, struct wire_reader piece)
{
    struct archive *archive = context;
    archive->written += (double)(piece.end - piece.at);
    double fraction = READING_SHARE + (1 - READING_SHARE) * archive->written / archive->spooled;
    return otf2_trace_replay(archive->writer, piece, &archive->time) &&
           archive->progress->report(archive->progress->context, fraction);
}

static bool write_locations(struct archive *archive)
{
    struct otf2_trace *trace = &archive->trace;
    archive->spooled = (double)trace->spool.size + 1;
    for (ptrdiff_t i = 0; i < hmlen(trace->locations); i++)
        archive->spooled += (double)arrlen(trace->locations[i].stream.tail);

    OTF2_Archive_OpenEvtFiles(archive->handle);
    OTF2_Archive_OpenDefFiles(archive->handle);
    bool going = true;
    for (ptrdiff_t i = 0; going && i < hmlen(trace->locations); i++) {
        struct otf2_location *location = &trace->locations[i];
        archive->writer = OTF2_Archive_GetEvtWriter(archive->handle, location->key);
        archive->time = 0;
        going =
            archive->writer && spool_drain(&trace->spool, &location->stream, write_piece, archive);
        OTF2_Archive_CloseEvtWriter(archive->handle, archive->writer);
        /* Readers expect local definitions, even if there are none. */
        OTF2_Archive_CloseDefWriter(archive->handle,
                                    OTF2_Archive_GetDefWriter(archive->handle, location->key));
        going = going && !archive->failed;
    }
    OTF2_Archive_CloseDefFiles(archive->handle);
    OTF2_Archive_CloseEvtFiles(archive->handle);
    return going;
}

static void write_caveats(struct archive *archive, struct recording *recording)
{
    const struct otf2_trace *trace = &archive->trace;
    char **caveats = events_caveats(recording);
    char *description = text_format("%.1000s", run_command(trace->catalog));
    OTF2_MarkerWriter *writer = OTF2_Archive_GetMarkerWriter(archive->handle);
    OTF2_MarkerWriter_WriteDefMarker(writer, 0, "mpitop", "note", OTF2_SEVERITY_LOW);
    for (size_t i = 0; i < arrlenu(caveats); i++) {
        OTF2_MarkerWriter_WriteMarker(writer, 0, (uint64_t)trace->length, 0,
                                      OTF2_MARKER_SCOPE_GLOBAL, 0, caveats[i]);
        char *before = description;
        description = text_format("%.10000s -- %s", before, caveats[i]);
        free(before);
    }
    for (size_t i = 0; i < arrlenu(trace->untraced); i++) {
        const struct span *range = &trace->untraced[i];
        OTF2_MarkerWriter_WriteMarker(
            writer, (uint64_t)range->begin, (uint64_t)(range->end - range->begin), 0,
            OTF2_MARKER_SCOPE_LOCATION_GROUP, trace->places[range->process], event_totals_only);
    }
    OTF2_Archive_CloseMarkerWriter(archive->handle, writer);
    OTF2_Archive_SetDescription(archive->handle, description);
    free(description);
    text_free_all(caveats);
}

static bool write_archive(struct archive *archive, const char *folder, const char *name,
                          struct recording *recording)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, free_chunk};
    /* The group of all ranks is one record, and a record must fit in a chunk. */
    uint64_t definition_chunk =
        OTF2_CHUNK_SIZE_MIN * (1 + arrlenu(archive->trace.processes) / 25000);
    archive->handle =
        OTF2_Archive_Open(folder, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN, definition_chunk,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (!archive->handle)
        return false;
    OTF2_Archive_SetFlushCallbacks(archive->handle, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive->handle, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive->handle);
    OTF2_Archive_SetCreator(archive->handle, "mpitop " MPITOP_VERSION);
    bool written = !archive->failed && write_locations(archive);
    if (written) {
        otf2_define(OTF2_Archive_GetGlobalDefWriter(archive->handle), &archive->trace);
        write_caveats(archive, recording);
    }
    OTF2_Archive_Close(archive->handle);
    return written && !archive->failed;
}

bool otf2_write(const char *folder, const char *name, struct recording *recording,
                const struct progress *progress, struct error *error)
{
    struct archive archive = {.progress = progress, .error = error};
    struct otf2_trace *trace = &archive.trace;
    if (!spool_open(&trace->spool, folder, error))
        return false;
    otf2_trace_start(trace, recording_catalog(recording));
    trace->length = run_elapsed(recording);
    error_write(error, "the OTF2 library failed");

    OTF2_ErrorCallback before = OTF2_Error_RegisterCallback(note_failure, &archive);
    bool written = events_stream(recording, otf2_trace_take, trace,
                                 &(struct progress){report_reading, &archive}) &&
                   write_archive(&archive, folder, name, recording);
    OTF2_Error_RegisterCallback(before, NULL);
    if (trace->spool.failure)
        error_write(error, "%s", strerror(trace->spool.failure));
    spool_close(&trace->spool);
    otf2_trace_free(trace);
    return written;
}
