/*
 * Writes the recording of a simulated job.
 *
 * links: simulate
 */
#include "simulate/simulate.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc < 4 || argc > 6) {
        fputs("usage: simulate-job FILE RANKS SECONDS [RANKS_PER_NODE [SEED]]\n", stderr);
        return 2;
    }
    struct simulation simulation = {
        .ranks = (uint32_t)strtoul(argv[2], NULL, 10),
        .duration = (int64_t)(strtod(argv[3], NULL) * 1e9),
        .ranks_per_node = argc > 4 ? (uint32_t)strtoul(argv[4], NULL, 10) : 64,
        .seed = argc > 5 ? strtoull(argv[5], NULL, 10) : 1,
    };
    struct error error;
    if (simulate_recording(&simulation, argv[1], &error))
        return 0;
    fprintf(stderr, "simulate-job: %s\n", error.text);
    return 1;
}
