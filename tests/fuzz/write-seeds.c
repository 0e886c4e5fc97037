/*
 * Writes the binary inputs that fuzzing starts from: a small simulated job as a recording, and as
 * its agents' messages.
 *
 * links: simulate
 */
#include "base/array.h"
#include "simulate/reports.h"

#include <stdio.h>

static uint8_t *messages_of(const struct simulation *simulation)
{
    struct reports reports = {.simulation = simulation};
    uint8_t *all = NULL, *message = NULL;
    const struct wire_report *report;
    for (uint32_t i = 0; (report = reports_make(&reports, i % 2, i / 2, SECOND)); i++) {
        arrclear(message);
        wire_message_encode(&message, &(struct wire_message){.sender = 1 + i % 2,
                                                             .clock = 1,
                                                             .kind = WIRE_LAST_PART,
                                                             .sequence = 1 + i / 2,
                                                             .sent = SECOND});
        wire_report_encode(&message, report);
        wire_put(&all, arrlenu(message));
        wire_put_bytes(&all, message, arrlenu(message));
    }
    arrfree(message);
    reports_free(&reports);
    return all;
}

int main(int argc, char **argv)
{
    struct simulation simulation = {.ranks = 2, .ranks_per_node = 1, .duration = SECOND / 5};
    struct error error = {"usage: write-seeds RECORDING MESSAGES"};
    FILE *file =
        argc == 3 && simulate_recording(&simulation, argv[1], &error) ? fopen(argv[2], "wb") : NULL;
    if (!file) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    uint8_t *messages = messages_of(&simulation);
    fwrite(messages, 1, arrlenu(messages), file);
    arrfree(messages);
    return fclose(file) != 0;
}
