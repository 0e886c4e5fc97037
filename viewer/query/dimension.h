/* The ways to split a table: their names, and the labels of their values. */
#pragma once

#include "store/catalog.h"
#include "wire/batch.h"

/* Each comment gives the dimension's value. */
enum dimension {
    DIMENSION_BIN,       /* from 0 */
    DIMENSION_NODE,      /* index in the catalog */
    DIMENSION_HOST,      /* the same, labelled by name */
    DIMENSION_STEP,      /* index in the catalog */
    DIMENSION_RANK,      /* in MPI_COMM_WORLD */
    DIMENSION_PROCESS,   /* id; labelled by rank, after the step if there are several */
    DIMENSION_THREAD,    /* number within the node */
    DIMENSION_ROLE,      /* enum wire_role */
    DIMENSION_CPU,       /* as in the key */
    DIMENSION_TYPE,      /* id */
    DIMENSION_KIND,      /* enum wire_kind */
    DIMENSION_REGION,    /* id; labelled by path, as "solve/norm" */
    DIMENSION_SITE,      /* id; none outside MPI */
    DIMENSION_AFTER,     /* id of the site before a burst outside MPI; none for calls */
    DIMENSION_UNTIL,     /* id of the site after it */
    DIMENSION_COMM,      /* id */
    DIMENSION_PEER,      /* rank; a table with it holds only what has a peer */
    DIMENSION_PEER_NODE, /* the peer's node, likewise */
    DIMENSION_SIZE,      /* wire_size_class() */
    DIMENSION_LENGTH,    /* wire_length_class(); for counts by process, type, kind, site, region */
    DIMENSION_AWAITS,    /* enum wire_awaits */
    DIMENSIONS
};

enum { DIMENSION_LABEL_SIZE = 512 };

/* As it is written in a SPEC. */
const char *dimension_name(enum dimension dimension);

/* One line for help. */
const char *dimension_help(enum dimension dimension);

/* Writes the label of a value, as clean text (utf8_clean), and returns `label`. Not for bins. */
const char *dimension_label(const struct catalog *catalog, enum dimension dimension, int64_t value,
                            char label[DIMENSION_LABEL_SIZE]);

/* Another name that a SPEC may use, or NULL. */
const char *dimension_alias(enum dimension dimension);

/* The columns of a cell (wire/batch.h) that give the value; none if its process alone does. */
unsigned dimension_columns(enum dimension dimension);

/* How many values, from 0, have names and not numbers for labels; 0 for a numeric dimension. */
size_t dimension_named_values(const struct catalog *catalog, enum dimension dimension);
