#include "diagnose/finding.h"

#include "base/array.h"
#include "base/text.h"

#include <math.h>

/* Findings are ordered by this, and within the last by seconds. */
enum urgency { FATAL, MISLEADING, COSTLY };

static const struct {
    const char *name, *title;
    enum urgency urgency;
} kinds[FINDING_KINDS] = {
    [FINDING_DEADLOCK] = {"deadlock", "Deadlock", FATAL},
    [FINDING_STALL] = {"stall", "Stall", FATAL},
    [FINDING_ABNORMAL_END] = {"abnormal_end", "Abnormal end", FATAL},
    [FINDING_WRONG_LAUNCHER] = {"wrong_launcher", "Wrong launcher", FATAL},
    [FINDING_MISSING_RANKS] = {"missing_ranks", "Missing ranks", MISLEADING},
    [FINDING_OVERSUBSCRIBED] = {"oversubscribed", "Oversubscribed", MISLEADING},
    [FINDING_PINNED] = {"pinned", "Pinned together", MISLEADING},
    [FINDING_SLOW_NODE] = {"slow_node", "Slow node", COSTLY},
    [FINDING_LOAD_IMBALANCE] = {"load_imbalance", "Load imbalance", COSTLY},
    [FINDING_LATE_SENDER] = {"late_sender", "Late sender", COSTLY},
    [FINDING_LATE_RECEIVER] = {"late_receiver", "Late receiver", COSTLY},
    [FINDING_LATE_ROOT] = {"late_root", "Late root", COSTLY},
    [FINDING_SERIALIZATION] = {"serialization", "Serialization", COSTLY},
    [FINDING_SMALL_MESSAGES] = {"small_messages", "Small messages", COSTLY},
    [FINDING_POLLING] = {"polling", "Polling", COSTLY},
    [FINDING_COSTLY_CALLS] = {"costly_calls", "Costly calls", COSTLY},
    [FINDING_MEMORY_GROWTH] = {"memory_growth", "Growing memory", COSTLY},
};

const char *finding_name(enum finding_kind kind)
{
    return kinds[kind].name;
}

const char *finding_title(enum finding_kind kind)
{
    return kinds[kind].title;
}

bool finding_fatal(enum finding_kind kind)
{
    return kinds[kind].urgency == FATAL;
}

void finding_free(struct finding *finding)
{
    text_free_all(finding->evidence);
    arrfree(finding->ranks);
    free(finding->text);
    free(finding->remedy);
}

void findings_free(struct finding *findings)
{
    for (ptrdiff_t i = 0; i < arrlen(findings); i++)
        finding_free(&findings[i]);
    arrfree(findings);
}

static int by_importance(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    int order = COMPARE(kinds[a->kind].urgency, kinds[b->kind].urgency);
    if (!order && kinds[a->kind].urgency == COSTLY)
        order = COMPARE(fmax(b->seconds, 0), fmax(a->seconds, 0));
    return order ? order : COMPARE(a->kind, b->kind);
}

void findings_sort(struct finding *findings)
{
    if (findings)
        qsort(findings, arrlenu(findings), sizeof *findings, by_importance);
}
