#include "launch/output.h"

#include "base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* So many digits of a contact are no secret, and do not occur by chance. */
enum { PUBLIC_DIGITS = 16 };

#define ROOM_TO_SPILL (16 << 20)

static void mask(struct output_stream *stream, const char *contact, char *bytes, size_t size)
{
    for (char *at = bytes; at < bytes + size; at++) {
        if (!contact[stream->matched] || *at != contact[stream->matched])
            stream->matched = 0;
        if (*at && *at == contact[stream->matched] && ++stream->matched > PUBLIC_DIGITS)
            *at = '*';
    }
}

size_t output_read(struct output_stream *stream, const char *contact, char *bytes)
{
    if (stream->pipe < 0)
        return 0;
    ssize_t size = read(stream->pipe, bytes, OUTPUT_PIECE);
    if (size == 0) {
        close(stream->pipe);
        stream->pipe = -1;
    }
    if (size <= 0)
        return 0;
    mask(stream, contact, bytes, (size_t)size);
    return (size_t)size;
}

static int create_spill(struct job_result *result)
{
    const char *folders[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        struct statvfs disk;
        if (!folders[i] || statvfs(folders[i], &disk) != 0 ||
            (double)disk.f_bavail * (double)disk.f_frsize < ROOM_TO_SPILL)
            continue;
        snprintf(result->spill, sizeof result->spill, "%s/%.100s-output-XXXXXX", folders[i],
                 basename(result->path));
        int file = mkostemp(result->spill, O_CLOEXEC);
        if (file >= 0)
            return file;
    }
    result->spill[0] = '\0';
    return -1;
}

void output_spill(int *file, struct job_result *result, const char *bytes, size_t size)
{
    if (size && *file < 0)
        *file = create_spill(result);
    while (size) {
        ssize_t written = write(*file, bytes, size);
        if (written < 0 && errno != EINTR) {
            error_write(&result->trouble,
                        "some of the job's output is lost: no disk had room for it");
            return;
        }
        bytes += written > 0 ? written : 0;
        size -= written > 0 ? (size_t)written : 0;
    }
}
