/*
 * One reason why a job is slow or stuck: who causes it, what it costs and what to change.
 * docs/metrics.md defines each kind.
 *
 * A finding owns its arrays and texts. Texts are clean (utf8_clean), and each is one line of any
 * length, for the caller to wrap.
 */
#pragma once

#include "store/recording.h"

enum finding_kind {
    FINDING_DEADLOCK,
    FINDING_STALL,
    FINDING_ABNORMAL_END,
    FINDING_WRONG_LAUNCHER,
    FINDING_MISSING_RANKS,
    FINDING_OVERSUBSCRIBED,
    FINDING_PINNED,
    FINDING_SLOW_NODE,
    FINDING_LOAD_IMBALANCE,
    FINDING_LATE_SENDER,
    FINDING_LATE_RECEIVER,
    FINDING_LATE_ROOT,
    FINDING_SERIALIZATION,
    FINDING_SMALL_MESSAGES,
    FINDING_POLLING,
    FINDING_COSTLY_CALLS,
    FINDING_MEMORY_GROWTH,
    FINDING_KINDS
};

enum finding_view {
    FINDING_VIEW_RANKS,    /* what each rank is doing at `to` */
    FINDING_VIEW_TIMELINE, /* of `process`, over the range */
    FINDING_VIEW_CALLS,    /* the call at `site` */
    FINDING_VIEW_NODES,    /* the node of `process` */
};

/* Where the evidence can be seen. */
struct finding_target {
    enum finding_view view;
    int32_t process;  /* or -1 */
    uint32_t site;    /* or WIRE_NONE */
    int64_t from, to; /* in the recording's time */
};

struct finding {
    enum finding_kind kind;
    int32_t *ranks;  /* that cause it: a stb_ds array, ascending */
    double seconds;  /* lost, summed over all ranks; NAN if time is not what it costs */
    double share;    /* of all ranks' time in the range, or NAN */
    bool estimated;  /* the seconds rest on estimated waits */
    char *text;      /* one sentence */
    char **evidence; /* a stb_ds array of at most a screenful of lines */
    char *remedy;
    struct finding_target target;
};

/* As in reports: "late_sender". */
const char *finding_name(enum finding_kind kind);

/* As in headings: "Late sender". */
const char *finding_title(enum finding_kind kind);

/* Whether the job failed or is stuck, rather than slow. */
bool finding_fatal(enum finding_kind kind);

/* Failures come first, then the sharing of cpus, which looks like waiting, then the costliest. */
void findings_sort(struct finding *findings);

void finding_free(struct finding *finding);
void findings_free(struct finding *findings);
