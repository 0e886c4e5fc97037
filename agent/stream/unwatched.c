/* The library that the preload turns to when it has no agent for a process's MPI. */
#include "base/array.h"
#include "stream/sender.h"
#include "wire/record.h"

#include <stdio.h>

/* Tells the collector why this process is not watched. Returns within 2 s. */
__attribute__((visibility("default"))) void mpitop_unwatched(const char *why);

static char reason[1200];

static void send_reason(struct channel *channel)
{
    struct wire_record record = {
        .kind = WIRE_NOTE, .note = {.kind = WIRE_NOTE_UNWATCHED, .process = -1, .text = reason}};
    uint8_t *records = NULL;
    wire_record_encode(&records, &record);
    channel_send(channel,
                 &(struct wire_report){.records = wire_reader_of(records, arrlenu(records))});
    arrfree(records);
}

void mpitop_unwatched(const char *why)
{
    snprintf(reason, sizeof reason, "A process ran unwatched: %s.", why);
    sender_start(send_reason, -1);
    sender_stop();
}
