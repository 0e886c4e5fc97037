#include "diagnose/hang.h"

#include "base/array.h"
#include "base/human.h"
#include "diagnose/phrase.h"
#include "diagnose/places.h"
#include "diagnose/wait_graph.h"
#include "query/dimension.h"

#include <math.h>

enum { MOST_LINES = 8 };

/* Starting a large job takes a while. */
#define INIT_STALL_AFTER (30 * SECOND)

/* One step of a deadlock: a process, and the stuck one that it waits for. */
struct link {
    uint32_t process, blocker;
    const struct wire_leg *leg;
};

static struct link link_of(const struct wait_graph *graph, uint32_t id)
{
    /* A small send may long be done, so a receive is the better witness. */
    struct wire_range edges = graph->nodes[id].edges;
    struct link link = {id, id, graph->edges[edges.first].leg};
    int best = -1;
    for (uint32_t i = edges.first; i < edges.first + edges.count; i++) {
        const struct wait_graph_edge *edge = &graph->edges[i];
        int score = 2 * !edge->matched + (edge->leg->role != WIRE_LEG_SEND);
        if (wait_graph_stuck(graph, edge->to) && score > best) {
            link = (struct link){id, edge->to, edge->leg};
            best = score;
        }
    }
    const struct wait_graph_node *group = &graph->nodes[link.blocker];
    if (group->status != WAIT_GRAPH_GROUP)
        return link;
    link.blocker = id;
    for (uint32_t i = 0; i < group->edges.count && link.blocker == id; i++)
        if (wait_graph_stuck(graph, graph->edges[group->edges.first + i].to))
            link.blocker = graph->edges[group->edges.first + i].to;
    return link;
}

struct deadlock {
    struct link *shown; /* the first circle, or the first wait for a process that is gone */
    uint32_t *causes;   /* the processes of all of them */
    double lost;
};

/* Ids follow the order in which ranks first reported, which is no order to report a circle in. */
static struct link lowest_in_circle(const struct wait_graph *graph, struct link first)
{
    const struct catalog_process *processes = graph->catalog->processes;
    struct link lowest = first;
    for (struct link link = link_of(graph, first.blocker); link.process != first.process;
         link = link_of(graph, link.blocker))
        if (processes[link.process].record.rank < processes[lowest.process].record.rank)
            lowest = link;
    return lowest;
}

static void note_cause(struct deadlock *deadlock, const struct wait_graph *graph, struct link first)
{
    bool show = !deadlock->shown;
    if (graph->nodes[first.blocker].status == WAIT_GRAPH_GONE) {
        arrput(deadlock->causes, first.blocker);
        if (first.leg->role != WIRE_LEG_COLLECTIVE && graph->nodes[first.blocker].state)
            arrput(deadlock->causes, first.process);
        if (show)
            arrput(deadlock->shown, first);
        return;
    }
    struct link link = first = lowest_in_circle(graph, first);
    do {
        arrput(deadlock->causes, link.process);
        if (show)
            arrput(deadlock->shown, link);
        link = link_of(graph, link.blocker);
    } while (link.process != first.process);
}

/* Follows the stuck processes from each one to a circle, or to a process that is gone. */
static struct deadlock find_deadlock(const struct wait_graph *graph)
{
    struct deadlock deadlock = {0};
    size_t count = arrlenu(graph->catalog->processes);
    uint32_t *walks = array_zeroed(count + 1, sizeof *walks); /* that first met each, from 1 */
    for (uint32_t start = 0; start < count; start++) {
        if (graph->nodes[start].status != WAIT_GRAPH_WAITING || !wait_graph_stuck(graph, start))
            continue;
        deadlock.lost += (double)graph->nodes[start].lasted;
        struct link link = {.blocker = start};
        while (!walks[link.blocker] && graph->nodes[link.blocker].status == WAIT_GRAPH_WAITING) {
            walks[link.blocker] = start + 1;
            link = link_of(graph, link.blocker);
        }
        if (!walks[link.blocker]) {
            walks[link.blocker] = UINT32_MAX;
            note_cause(&deadlock, graph, link);
        } else if (walks[link.blocker] == start + 1) {
            note_cause(&deadlock, graph, link_of(graph, link.blocker));
        }
    }
    free(walks);
    return deadlock;
}

static struct phrase call_of(const struct wait_graph *graph, uint32_t process)
{
    const struct wire_key *key = &graph->nodes[process].state->key;
    return phrase_call(graph->catalog, key->type, key->site);
}

static struct phrase describe_leg(const struct catalog *catalog, const struct wire_leg *leg)
{
    char comm[DIMENSION_LABEL_SIZE];
    dimension_label(catalog, DIMENSION_COMM, leg->comm, comm);
    struct phrase peer = leg->peer < 0 ? phrase("any rank") : phrase("rank %d", leg->peer);
    if (leg->role == WIRE_LEG_COLLECTIVE)
        return phrase("collective number %u on %s%s%s", leg->sequence, comm,
                      leg->peer < 0 ? "" : ", rooted at ", leg->peer < 0 ? "" : peer.text);
    struct phrase tag = leg->tag == WIRE_TAG_ANY ? phrase("any tag") : phrase("tag %d", leg->tag);
    if (leg->role == WIRE_LEG_SEND)
        return phrase("a send of %s to %s with %s on %s", human_bytes((double)leg->bytes).text,
                      peer.text, tag.text, comm);
    return phrase("a receive from %s with %s on %s", peer.text, tag.text, comm);
}

/* Whether a link's process has started the other end of one of its blocker's requests. */
static bool answered(const struct wait_graph *graph, const struct link *link,
                     const struct wire_leg *theirs)
{
    int32_t me = graph->catalog->processes[link->process].record.rank;
    int32_t them = graph->catalog->processes[link->blocker].record.rank;
    const struct wire_leg *mine = graph->nodes[link->process].legs;
    for (uint32_t i = 0; i < graph->nodes[link->process].leg_count; i++)
        if (mine[i].role == WIRE_LEG_SEND
                ? mine[i].peer == them && wait_graph_fits(&mine[i], me, theirs)
                : theirs->role == WIRE_LEG_SEND && wait_graph_fits(theirs, them, &mine[i]))
            return true;
    return false;
}

/* An open request of the blocker that would release a link, but for its tag or communicator. */
static const struct wire_leg *near_miss(const struct wait_graph *graph, const struct link *link)
{
    const struct wait_graph_node *blocker = &graph->nodes[link->blocker];
    const struct wire_leg *legs = blocker->legs, *mine = link->leg;
    int32_t rank = graph->catalog->processes[link->process].record.rank;
    for (uint32_t i = 0; i < blocker->leg_count && mine->role != WIRE_LEG_COLLECTIVE; i++)
        if (legs[i].role != WIRE_LEG_COLLECTIVE && legs[i].peer == rank &&
            (legs[i].role == WIRE_LEG_SEND) != (mine->role == WIRE_LEG_SEND) &&
            !answered(graph, link, &legs[i]))
            return &legs[i];
    return NULL;
}

static const char *deadlock_remedy(const struct wait_graph *graph, const struct link *links)
{
    const struct wait_graph_node *last = &graph->nodes[arrlast(links).blocker];
    if (last->status == WAIT_GRAPH_GONE && !last->state &&
        graph->catalog->processes[arrlast(links).blocker].record.ending != WIRE_ENDING_FINALIZED)
        return "End the job, and find out from its output why that rank ended.";
    size_t sends = 0, collectives = 0;
    for (ptrdiff_t i = 0; i < arrlen(links); i++) {
        if (near_miss(graph, &links[i]))
            return "Give the send and the receive the same tag and communicator.";
        sends += links[i].leg->role == WIRE_LEG_SEND;
        collectives += links[i].leg->role == WIRE_LEG_COLLECTIVE;
    }
    if (collectives && collectives < arrlenu(links))
        return "A rank went on to a collective without the matching send or receive: check that it "
               "makes that call first, and with the same tag, peer and communicator.";
    if (collectives)
        return "Make every rank of the communicator call the same collectives, in the same order "
               "and with the same root.";
    if (last->status == WAIT_GRAPH_GONE)
        return "Give each receive a send with the same tag and communicator before MPI_Finalize, "
               "and each send a receive.";
    if (sends == arrlenu(links))
        return "A send may block until it is received. Use MPI_Sendrecv, or post the receives "
               "first with MPI_Irecv.";
    return "Let one of these ranks send before it waits, or use MPI_Sendrecv; check that tags and "
           "peers agree.";
}

static char *deadlock_text(const struct wait_graph *graph, const struct link *links)
{
    static const char *const fates[] = {
        [WIRE_ENDING_FINALIZED] = "has finalized",
        [WIRE_ENDING_EXITED] = "has exited",
        [WIRE_ENDING_ABORTED] = "has aborted",
        [WIRE_ENDING_VANISHED] = "has died",
    };
    const struct catalog *catalog = graph->catalog;
    struct phrase first = phrase("%s waits in %s", phrase_rank(catalog, links->process).text,
                                 call_of(graph, links->process).text);
    struct phrase second = phrase_rank(catalog, links->blocker);
    const struct wait_graph_node *blocker = &graph->nodes[links->blocker];
    uint32_t ending = MIN(catalog->processes[links->blocker].record.ending, WIRE_ENDING_VANISHED);
    if (blocker->status == WAIT_GRAPH_GONE)
        return phrase_sentence("%s for %s, which %s.", first.text, second.text,
                               blocker->state ? "is already in MPI_Finalize" : fates[ending]);
    if (arrlen(links) == 1)
        return phrase_sentence("%s for a message that only it could handle.", first.text);
    if (arrlen(links) == 2)
        return phrase_sentence("%s for %s, which waits for it in %s.", first.text, second.text,
                               call_of(graph, links->blocker).text);
    return phrase_sentence("%s for %s, in a circle of %s ranks that wait for each other.",
                           first.text, second.text, human_integer(arrlen(links)).text);
}

static void report_link(const struct wait_graph *graph, const struct link *links,
                        const struct link *link, struct finding *finding)
{
    enum { MOST_LEGS = 3 };
    const struct catalog *catalog = graph->catalog;
    const struct wait_graph_node *node = &graph->nodes[link->process];
    struct phrase awaited = describe_leg(catalog, link->leg);

    /* It is not known which requests of a call are done. */
    for (uint32_t i = 0, listed = 1; i < node->edges.count && listed <= MOST_LEGS; i++) {
        const struct wait_graph_edge *edge = &graph->edges[node->edges.first + i];
        if (edge->leg != link->leg && !edge->matched && edge->leg->role == link->leg->role)
            awaited =
                phrase("%s, or %s", awaited.text,
                       listed++ < MOST_LEGS ? describe_leg(catalog, edge->leg).text : "another");
    }
    phrase_evidence(finding, "%s -> %s: in %s for %s, on %s",
                    phrase_rank(catalog, link->process).text,
                    phrase_rank(catalog, link->blocker).text, call_of(graph, link->process).text,
                    human_time((double)node->lasted).text, awaited.text);

    const struct wire_leg *miss = near_miss(graph, link);
    const struct link *next = link == &arrlast(links) ? links : link + 1;
    if (miss && miss != next->leg)
        phrase_evidence(finding, "%s has started %s, which does not match",
                        phrase_rank(catalog, link->blocker).text, describe_leg(catalog, miss).text);
}

static void report_deadlock(const struct wait_graph *graph, const struct deadlock *deadlock,
                            struct finding *finding)
{
    const struct catalog *catalog = graph->catalog;
    const struct link *links = deadlock->shown;
    *finding =
        (struct finding){.kind = FINDING_DEADLOCK,
                         .ranks = phrase_rank_numbers(catalog, deadlock->causes),
                         .seconds = deadlock->lost / SECOND,
                         .share = NAN,
                         .text = deadlock_text(graph, links),
                         .remedy = array_text(deadlock_remedy(graph, links)),
                         .target = {FINDING_VIEW_RANKS, (int32_t)links->process,
                                    graph->nodes[links->process].state->key.site, 0, graph->now}};
    for (ptrdiff_t i = 0; i < arrlen(links); i++) {
        const struct wait_graph_node *node = &graph->nodes[links[i].process];
        finding->target.from = MAX(finding->target.from, node->state->since);
        if (i < MOST_LINES)
            report_link(graph, links, &links[i], finding);
    }
    if (arrlen(links) > MOST_LINES)
        phrase_evidence(finding, "The circle has %s more ranks",
                        human_integer(arrlen(links) - MOST_LINES).text);
    if (arrlen(links) < arrlen(graph->moment->samples))
        places_report(catalog, graph->moment, finding);
}

static bool stalled(const struct wait_graph *graph, uint32_t id)
{
    const struct wait_graph_node *node = &graph->nodes[id];
    if (!node->state || (node->status != WAIT_GRAPH_WAITING && node->status != WAIT_GRAPH_GONE))
        return false;
    bool starting =
        node->status == WAIT_GRAPH_WAITING && node->state->key.kind == WIRE_KIND_LIFECYCLE;
    return node->lasted >= (starting ? INIT_STALL_AFTER : HANG_STALL_AFTER);
}

/* The processes that are waited for and do not wait themselves. */
static uint32_t *awaited(const struct wait_graph *graph, const uint32_t *waiters)
{
    bool by_all = false;
    for (ptrdiff_t i = 0; i < arrlen(waiters); i++)
        by_all |= !graph->nodes[waiters[i]].edges.count;
    uint32_t *processes = NULL;
    for (uint32_t id = 0; id < arrlenu(graph->catalog->processes); id++) {
        const struct wait_graph_node *node = &graph->nodes[id];
        if ((node->status == WAIT_GRAPH_ACTIVE || node->status == WAIT_GRAPH_SILENT) &&
            (by_all || node->first_in >= 0))
            arrput(processes, id);
    }
    return processes;
}

static struct phrase describe_awaited(const struct wait_graph *graph, const uint32_t *processes)
{
    const struct wait_graph_node *node = &graph->nodes[processes[0]];
    struct phrase who = phrase_ranks(graph->catalog, processes);
    if (arrlen(processes) > 1)
        return phrase("%s have yet to come", who.text);
    if (node->status == WAIT_GRAPH_SILENT)
        return phrase(
            "%s has not reported for %s", who.text,
            human_time((double)(graph->now - (node->sample ? node->sample->end : 0))).text);
    if (!node->state || wire_in_mpi(node->state->key.kind) || node->lasted < SECOND)
        return phrase("%s is busy with other calls", who.text);
    const struct wire_key *key = &node->state->key;
    return phrase("%s has been outside MPI for %s%s", who.text,
                  human_time((double)node->lasted).text,
                  phrase_burst(graph->catalog, key->region, key->site, WIRE_NONE).text);
}

static void report_stall(const struct wait_graph *graph, const uint32_t *waiters,
                         struct finding *finding)
{
    const struct catalog *catalog = graph->catalog;
    uint32_t *causes = awaited(graph, waiters), longest = waiters[0];
    double lost = 0;
    bool together = true;
    for (ptrdiff_t i = 0; i < arrlen(waiters); i++) {
        const struct wait_graph_node *node = &graph->nodes[waiters[i]];
        lost += (double)node->lasted;
        together &= node->state->key.site == graph->nodes[waiters[0]].state->key.site;
        if (node->state->since < graph->nodes[longest].state->since)
            longest = waiters[i];
    }
    const struct wait_graph_node *node = &graph->nodes[longest];
    *finding = (struct finding){
        .kind = FINDING_STALL,
        .ranks = phrase_rank_numbers(catalog, causes),
        .seconds = lost / SECOND,
        .share = NAN,
        .text = phrase_sentence(
            "%s %s waited in %s for %s; %s.", phrase_ranks(catalog, waiters).text,
            phrase_number(arrlenu(waiters), "has", "have"),
            together ? call_of(graph, longest).text : "MPI", human_time((double)node->lasted).text,
            causes ? describe_awaited(graph, causes).text
                   : "no rank is computing, but it is not a certain deadlock"),
        .remedy =
            array_text(causes ? "If that is no long phase of work, attach a debugger to the "
                                "rank that the others wait for."
                              : "It may be a slow transfer or file system, a failed network, "
                                "or ranks that poll for each other: look at what each awaits."),
        .target = {FINDING_VIEW_RANKS, (int32_t)(causes ? causes[0] : longest),
                   node->state->key.site, node->state->since, graph->now}};
    places_report(catalog, graph->moment, finding);
    if (causes)
        phrase_evidence(finding, "%s is process %d on %s", phrase_rank(catalog, causes[0]).text,
                        catalog->processes[causes[0]].record.pid,
                        catalog->processes[causes[0]].record.host);
    for (ptrdiff_t i = 0; !causes && i < MIN(arrlen(waiters), MOST_LINES); i++)
        if (graph->nodes[waiters[i]].edges.count)
            phrase_evidence(
                finding, "%s awaits %s", phrase_rank(catalog, waiters[i]).text,
                describe_leg(catalog, graph->edges[graph->nodes[waiters[i]].edges.first].leg).text);
    arrfree(causes);
}

/* A few idle ranks, such as a master, are no stall: half of those that run must be waiting. */
static bool find_stall(const struct wait_graph *graph, struct finding *finding)
{
    uint32_t *waiters = NULL;
    ptrdiff_t running = 0;
    for (uint32_t id = 0; id < arrlenu(graph->catalog->processes); id++) {
        running += graph->nodes[id].state != NULL;
        if (stalled(graph, id))
            arrput(waiters, id);
    }
    bool found = waiters && 2 * arrlen(waiters) >= running;
    if (found)
        report_stall(graph, waiters, finding);
    arrfree(waiters);
    return found;
}

bool hang_find(const struct catalog *catalog, const struct wire_batch *moment,
               struct finding *finding)
{
    struct wait_graph graph = wait_graph_build(catalog, moment);
    struct deadlock deadlock = find_deadlock(&graph);
    if (deadlock.shown)
        report_deadlock(&graph, &deadlock, finding);
    bool found = deadlock.shown || find_stall(&graph, finding);
    arrfree(deadlock.shown);
    arrfree(deadlock.causes);
    wait_graph_free(&graph);
    return found;
}
