/*
 * Gives the run one id for what each agent numbers in its own way: types by name, regions by path,
 * communicators by step and identity, and steps by launch. New ones are written as records.
 */
#pragma once

#include "collect/sites.h"
#include "wire/batch.h"

struct names {
    struct writer *writer;
    struct sites *sites;
    struct id_by_hash *known;
    uint32_t counts[WIRE_RECORD_KINDS]; /* of ids given out */
    struct name_step *steps;
    uint32_t *empty_steps;
};

/* One agent's ids: for each kind of record, a stb_ds array of the run's. All zero at first. */
struct names_map {
    uint32_t *ids[WIRE_RECORD_KINDS];
};

void names_free(struct names *names);
void names_map_free(struct names_map *map);

/* Takes an agent's record of a type, site, region or communicator. Fails if it is malformed. */
bool names_define(struct names *names, struct names_map *map, uint32_t step,
                  struct wire_record record, int64_t now);

/* Replaces an agent's ids in a batch. Fails on a type that it has not defined. */
bool names_translate(const struct names_map *map, struct wire_batch *batch);

/* Sets the step of a process that has a rank. */
void names_join_step(struct names *names, uint64_t world, struct wire_process *process);

/* Undoes that: until MPI has started, a rank is only the launcher's word, which may be wrong. */
void names_leave_step(struct names *names, uint64_t world, const struct wire_process *process);

/* Writes a note. One that concerns no single process is written only once. */
void names_note(struct names *names, struct wire_note note);
