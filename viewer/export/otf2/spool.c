#include "export/otf2/spool.h"

#include "base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* An array's room doubles, so stay a record short of 8 KiB. */
enum { PIECE_SIZE = 8000 };

bool spool_open(struct spool *spool, const char *folder, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/spool-XXXXXX", folder);
    *spool = (struct spool){.file = mkostemp(path, O_CLOEXEC)};
    if (spool->file < 0)
        return error_set(error, "%s", strerror(errno));
    unlink(path);
    return true;
}

void spool_close(struct spool *spool)
{
    close(spool->file);
}

void spool_settle(struct spool *spool, struct spool_stream *stream)
{
    int64_t size = arrlen(stream->tail);
    if (size < PIECE_SIZE)
        return;
    for (int64_t done = 0; done < size && !spool->failure;) {
        ssize_t written = write(spool->file, stream->tail + done, (size_t)(size - done));
        if (written < 0)
            spool->failure = errno;
        done += written;
    }
    arrput(stream->pieces, ((struct spool_piece){spool->size, size}));
    spool->size += size;
    arrclear(stream->tail);
}

bool spool_drain(struct spool *spool, struct spool_stream *stream,
                 bool (*take)(void *context, struct wire_reader piece), void *context)
{
    uint8_t *bytes = NULL;
    bool going = !spool->failure;
    for (size_t i = 0; going && i < arrlenu(stream->pieces); i++) {
        size_t size = (size_t)stream->pieces[i].size;
        bytes = array_resize(bytes, size);
        ssize_t got = pread(spool->file, bytes, size, stream->pieces[i].offset);
        if (got != (ssize_t)size)
            spool->failure = got < 0 ? errno : EIO;
        going = !spool->failure && take(context, wire_reader_of(bytes, size));
    }
    going = going && take(context, wire_reader_of(stream->tail, arrlenu(stream->tail)));
    free(bytes);
    spool_discard(stream);
    return going;
}

void spool_discard(struct spool_stream *stream)
{
    arrfree(stream->tail);
    arrfree(stream->pieces);
}
