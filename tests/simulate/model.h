/*
 * A model of an MPI job in which every wait is known. A test scripts it step by step, and gets the
 * samples that agents would send, with the waits left for the collector to find.
 *
 * Each rank has a clock of its own, which its steps advance. Sites have the ids of their types.
 */
#pragma once

#include "store/catalog.h"
#include "wire/batch.h"

enum model_type {
    MODEL_INIT = WIRE_FIRST_ID,
    MODEL_FINALIZE,
    MODEL_SEND,
    MODEL_RECV,
    MODEL_ISEND,
    MODEL_IRECV,
    MODEL_WAITALL,
    MODEL_BARRIER,
    MODEL_BCAST,
    MODEL_REDUCE,
    MODEL_TYPES
};

enum { MODEL_WORLD = WIRE_FIRST_ID };

/* Regions, named "usual" and "extra". */
enum { MODEL_USUAL = WIRE_FIRST_ID, MODEL_EXTRA };

/* From this size a send waits for its receive. */
enum { MODEL_LARGE = 1 << 16 };

/* A message of this size is received from any source. */
enum { MODEL_FROM_ANY = 64 };

#define MODEL_INTERVAL (100 * MILLISECOND)

enum model_detail {
    MODEL_TRACE,
    MODEL_LONG_CALLS,   /* spans for what lasts a millisecond */
    MODEL_SKEWED_TRACE, /* the samples of a frame end at different times */
};

struct model;

struct model *model_new(int32_t ranks, int32_t ranks_per_node);
void model_free(struct model *model);

void model_work(struct model *model, int32_t rank, int64_t time, uint32_t region);

/* MPI_Send on one rank and MPI_Recv on another. */
void model_message(struct model *model, int32_t sender, int32_t receiver, int64_t bytes);

/* Every rank exchanges with its two neighbours in a ring: MPI_Irecv, MPI_Isend and MPI_Waitall. */
void model_exchange(struct model *model, int64_t bytes);

/* The root is WIRE_PEER_NONE for a barrier. */
void model_collective(struct model *model, enum model_type type, int32_t root);

/* Ends the script: every rank calls MPI_Finalize. */
void model_finalize(struct model *model);

/* How long a rank has truly waited. */
int64_t model_waited(const struct model *model, int32_t rank);

/* Gives every record of the job. Strings last for the call. */
void model_records(const struct model *model,
                   void (*take)(void *context, const struct wire_record *record), void *context);

/* Replaces `frame` with the next sample of every rank. Returns false past the end. */
bool model_frame(struct model *model, enum model_detail detail, struct wire_batch *frame);
