/*
 * The facts of a run that are not samples: what ids stand for, and what happened to the job.
 *
 * A record replaces the earlier one of its kind and id. Ids are small and dense. Strings are never
 * NULL once decoded, may hold any bytes, and belong to whoever made the record.
 */
#pragma once

#include "wire/bytes.h"
#include "wire/sample.h"

/* How a process ended, as far as is known. */
enum wire_ending {
    WIRE_ENDING_NONE,
    WIRE_ENDING_FINALIZED,
    WIRE_ENDING_EXITED,   /* without MPI_Finalize; `code` is the status, or -1 */
    WIRE_ENDING_ABORTED,  /* `code` is what it gave to MPI_Abort */
    WIRE_ENDING_VANISHED, /* killed, crashed or cut off; `code` is 1 if it is known to be dead */
};

/* Times are 0 until they have happened. */
struct wire_process {
    uint32_t id;
    uint32_t step;      /* which MPI_COMM_WORLD of the run, from 0; the collector decides */
    int32_t rank, size; /* -1 until known */
    int32_t pid;
    uint32_t ending; /* enum wire_ending */
    int32_t code;
    int64_t init_entry, init_return, finalize_entry, end;
    int64_t clock_error; /* the most that its times may be off the collector's clock */
    int64_t lost;        /* intervals that got no sample of their own */
    int32_t cpus;        /* online on the host */
    const char *host;
    const char *program; /* the path of the executable */
    const char *library; /* the MPI's name and version */
    const char *clock;   /* "tsc", "cntvct" or "clock_gettime" */
};

enum wire_role {
    WIRE_ROLE_WORKER, /* has not called MPI */
    WIRE_ROLE_MPI,
    WIRE_ROLE_MAIN, /* started MPI */
};

/* Threads that come and go may share an id, one after the other. */
struct wire_thread {
    uint32_t id; /* within the process */
    uint32_t process;
    uint32_t role; /* enum wire_role */
    int32_t tid;
    const char *name;
    const char *affinity; /* a list of cpus, such as "0-3,8" */
};

struct wire_type {
    uint32_t id;
    const char *name;
};

/* An agent knows the module, offset and perhaps the symbol; the collector adds the source line. */
struct wire_site {
    uint32_t id;
    uint32_t line;
    int64_t offset; /* of the return address, from the module's load bias */
    const char *module;
    const char *build_id; /* in hexadecimal */
    const char *function;
    const char *file;
};

struct wire_region {
    uint32_t id;
    uint32_t parent; /* a smaller id */
    const char *name;
};

/* Members are world ranks in the communicator's order: "0-1022:2,7" (first-last:stride). */
struct wire_comm {
    uint32_t id;
    uint32_t step;
    int32_t size;
    int64_t identity; /* the same on all members, and unique within the step */
    const char *name;
    const char *members;
    const char *remote; /* the other group of an intercommunicator */
};

struct wire_job {
    int64_t started;  /* the calendar time of time 0, in nanoseconds since 1970 */
    int64_t ended;    /* when the launcher exited, or 0 */
    int64_t interval; /* between samples */
    int32_t status;   /* as mpitop exits, once ended */
    int32_t signal;   /* that killed the launcher or was passed on to it, or 0 */
    int32_t pid;      /* of the collector */
    uint32_t flags;
    const char *command; /* quoted as for a shell */
    const char *host;
    const char *directory;
    const char *scheduler_id; /* such as Slurm's job id */
    const char *version;      /* of mpitop */
};

enum {
    WIRE_JOB_CLOSED = 1, /* the collector finished the recording */
    WIRE_JOB_TRACE = 2,
    WIRE_JOB_SIMULATED = 4,
    WIRE_JOB_STOPPED = 8, /* by mpitop, at the user's wish */
};

enum wire_note_kind {
    WIRE_NOTE_GAP,       /* the collector heard nothing of a process from `begin` to `end` */
    WIRE_NOTE_UNWATCHED, /* a process ran without an agent; the text says why */
    WIRE_NOTE_TROUBLE,   /* anything else that limits what the recording holds */
};

struct wire_note {
    uint32_t id;
    uint32_t kind;   /* enum wire_note_kind */
    int32_t process; /* or -1 */
    int64_t begin, end;
    const char *text;
};

enum wire_record_kind {
    WIRE_JOB,
    WIRE_PROCESS,
    WIRE_THREAD,
    WIRE_TYPE,
    WIRE_SITE,
    WIRE_REGION,
    WIRE_COMM,
    WIRE_NOTE,
    WIRE_RECORD_KINDS
};

struct wire_record {
    enum wire_record_kind kind;
    union {
        struct wire_job job;
        struct wire_process process;
        struct wire_thread thread;
        struct wire_type type;
        struct wire_site site;
        struct wire_region region;
        struct wire_comm comm;
        struct wire_note note;
    };
};

/* Appends a record to a stb_ds array of bytes. NULL strings are written as empty. */
void wire_record_encode(uint8_t **bytes, const struct wire_record *record);

/*
 * Takes one record off `reader`. Its strings point into the reader's bytes. One of a later release
 * is passed over: that fails with the kind WIRE_RECORD_KINDS, and leaves the reader sound.
 */
bool wire_record_decode(struct wire_reader *reader, struct wire_record *record);

/* Replaces each string of a record by what `replace` gives for it. NULL strings are given as "". */
void wire_record_map_text(struct wire_record *record,
                          const char *(*replace)(void *context, const char *text), void *context);
