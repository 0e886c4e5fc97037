/* What every format says about the run as a whole, worded once. Callers free what is returned. */
#pragma once

#include "base/human.h"
#include "store/recording.h"

/* From the first entry into MPI_Init to the end of the last sample. */
int64_t run_elapsed(const struct recording *recording);

/* The most that the times of a rank may be off the collector's clock. */
int64_t run_clock_error(const struct catalog *catalog);

/* Whether every rank finalized, the recording was closed and the job exited with 0. */
bool run_succeeded(const struct catalog *catalog);

/* Empty if the recording lost it. Borrowed, and not clean. */
const char *run_command(const struct catalog *catalog);

/* The name of the first rank's program, without its folder. Borrowed, and not clean. */
const char *run_program(const struct catalog *catalog);

/* "8 ranks on 2 nodes" */
struct short_text run_size(const struct catalog *catalog);

/* "2027-01-02 09:30 UTC", or empty if unknown. */
struct short_text run_date(const struct catalog *catalog);

/* "rank 3 on node-a", and "thread 0 (solver)" */
char *run_process_name(const struct catalog *catalog, uint32_t process);
char *run_thread_name(const struct catalog *catalog, uint32_t process, uint32_t thread);

/* "finished in 23.2 s", "ended by signal 9 after 4.10 s" */
struct short_text run_outcome(const struct recording *recording);

/*
 * Sentences on what the recording lacks, as a stb_ds array for text_free_all(). Ask after the
 * queries: damage is found by reading.
 */
char **run_caveats(struct recording *recording);
