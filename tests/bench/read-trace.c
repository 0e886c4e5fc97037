/*
 * Reads every call of a trace, with its function, times, peers, tags and sizes, as the exports do.
 * Prints the numbers of calls and of messages.
 *
 * links: export
 */
#include "profile/events.h"

#include <stdio.h>

struct totals {
    long long calls, messages;
};

static bool count(void *context, const struct event *event)
{
    struct totals *totals = context;
    totals->calls += event->span.returned;
    for (size_t i = 0; i < event->span.leg_count; i++)
        totals->messages += wire_leg_sends(&event->span.legs[i]);
    return true;
}

static bool go_on(void *context, double fraction)
{
    (void)context, (void)fraction;
    return true;
}

int main(int argc, char **argv)
{
    struct error error = {"name one recording"};
    struct recording *recording = argc == 2 ? recording_open(argv[1], &error) : NULL;
    if (!recording) {
        fprintf(stderr, "read-trace: %s\n", error.text);
        return 1;
    }
    struct totals totals = {0};
    events_stream(recording, count, &totals, &(struct progress){go_on, NULL});
    printf("%lld %lld\n", totals.calls, totals.messages);
    recording_close(recording);
    return 0;
}
