/*
 * Any bytes as messages from agents, each after its size, into a real intake and writer. Whatever
 * they say, the recording must come out undamaged.
 *
 * links: collect
 */
#include "fuzz/fuzz.h"

#include "collect/intake.h"
#include "store/recording.h"

static bool go_on(void *context, const struct wire_batch *batch)
{
    (void)context, (void)batch;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error;
    struct wire_ack ack;
    struct fuzz_file file = fuzz_file_of("", 0);
    struct writer *writer = writer_open(dup(file.descriptor), &error);
    struct intake *intake = intake_new(&(struct intake_setup){writer, {.socket = -1}, 1, 0});

    struct wire_reader messages = wire_reader_of(bytes, size);
    wire_ack_decode(messages, &ack);
    for (int64_t count = 1; wire_left(&messages); count++) {
        struct wire_reader message = wire_get_bytes(&messages, wire_get(&messages));
        intake_message(intake, message, SECOND + count * 50 * MILLISECOND, &ack);
        if (count % 2 == 0 && !intake_write(intake, &error))
            abort();
    }
    intake_write(intake, &error);
    intake_free(intake);
    writer_close(writer, &error);

    struct recording *recording = recording_open(file.path, &error);
    recording_walk(recording, &(struct recording_walk){
                                  .to = INT64_MAX, .tables = WIRE_ALL_TABLES, .visit = go_on});
    if (recording_damage(recording))
        abort();
    recording_close(recording);
    close(file.descriptor);
    return 0;
}
