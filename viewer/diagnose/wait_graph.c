#include "diagnose/wait_graph.h"

#include "base/array.h"
#include "profile/moment.h"

#include <string.h>

/* A transfer that has begun is believed to be under way for this long. */
enum { MESSAGE_NS_PER_BYTE = 1000, COLLECTIVE_NS_PER_BYTE = 10 };

/* Keeps the work linear where ranks are spread over many collectives of one communicator. */
enum { GROUP_MEMBERS_PER_PROCESS = 64 };

/* A receive from any source has only the communicator. */
struct group_name {
    uint32_t comm, sequence;
    int32_t type, root;
};

struct group {
    struct group_name key;
    const struct wire_leg *leg;
    uint32_t waiter;
};

struct open_send {
    uint32_t sender;
    const struct wire_leg *leg;
};

struct builder {
    struct wait_graph graph;
    size_t processes;
    struct group *groups;
    struct open_send **inboxes; /* by process */
};

static struct wait_graph_node classify(const struct wait_graph *graph,
                                       const struct wire_sample *sample)
{
    const struct wire_process *process = &graph->catalog->processes[sample->process].record;
    struct wait_graph_node node = {WAIT_GRAPH_ACTIVE, sample,
                                   moment_rank_state(graph->moment, sample), .first_in = -1};
    node.lasted = node.state ? sample->end - node.state->since : 0;
    for (uint32_t i = 0; i < sample->states.count; i++) {
        const struct wire_state *state = &graph->moment->states[sample->states.first + i];
        if (!node.legs && state->pending.count)
            node.legs = &graph->moment->pending[state->pending.first];
        node.leg_count += state->pending.count;
        node.unlisted |= (state->flags & WIRE_STATE_MORE) != 0;
    }

    /* One that has only fallen silent may be stopped or cut off, and come back. */
    bool ended = process->ending == WIRE_ENDING_VANISHED ? process->code == 1 : process->ending;

    /* The ranks of a job that is killed end at about one time, and count as where they were. */
    if (ended && process->end <= graph->now - WAIT_GRAPH_BLOCKED_AFTER) {
        node.status = WAIT_GRAPH_GONE;
        node.state = NULL;
        node.lasted = graph->now - process->end;
        node.needs = 1;
    } else if (sample->end < graph->now - MAX(SECOND, 2 * graph->catalog->job.interval)) {
        node.status = WAIT_GRAPH_SILENT;
    } else if (node.lasted >= WAIT_GRAPH_BLOCKED_AFTER && wire_in_mpi(node.state->key.kind)) {
        bool finalizing = node.state->key.kind == WIRE_KIND_LIFECYCLE && process->finalize_entry &&
                          process->finalize_entry < sample->end;
        node.status = finalizing ? WAIT_GRAPH_GONE : WAIT_GRAPH_WAITING;
        node.needs = 1;
    }
    return node;
}

static void add_edge(struct wait_graph *graph, struct wait_graph_edge edge)
{
    struct wait_graph_node *from = &graph->nodes[edge.from];
    if (!from->edges.count++)
        from->edges.first = (uint32_t)arrlenu(graph->edges);
    edge.next_in = graph->nodes[edge.to].first_in;
    graph->nodes[edge.to].first_in = (int32_t)arrlen(graph->edges);
    arrput(graph->edges, edge);
}

static uint32_t group_node(struct builder *builder, uint32_t waiter, const struct wire_leg *leg)
{
    struct group_name name = {.comm = leg->comm};
    if (leg->role == WIRE_LEG_COLLECTIVE)
        name = (struct group_name){leg->comm, leg->sequence, leg->tag, leg->peer};
    if (hmgeti(builder->groups, name) < 0) {
        hmputs(builder->groups, ((struct group){name, leg, waiter}));
        arrput(builder->graph.nodes, ((struct wait_graph_node){WAIT_GRAPH_GROUP, .first_in = -1}));
    }
    return (uint32_t)(builder->processes + (size_t)hmgeti(builder->groups, name));
}

bool wait_graph_fits(const struct wire_leg *send, int32_t sender, const struct wire_leg *receive)
{
    return (receive->role == WIRE_LEG_RECEIVE || receive->role == WIRE_LEG_PROBE) &&
           send->comm == receive->comm &&
           (receive->peer == sender || receive->peer == WIRE_PEER_ANY) &&
           (receive->tag == send->tag || receive->tag == WIRE_TAG_ANY);
}

/* What the legs of one call add up to. */
struct prospects {
    bool open; /* it may return without any stuck process acting */
    bool matched, unmatched;
};

/* Whether a send and a receive that fit are the two ends of one message. */
static bool pair_up(const struct wait_graph *graph, const struct wire_leg *send, uint32_t sender,
                    const struct wire_leg *receive, uint32_t receiver, struct prospects *prospects)
{
    int64_t lasted = MIN(graph->nodes[sender].lasted, graph->nodes[receiver].lasted);
    if ((lasted - WAIT_GRAPH_BLOCKED_AFTER) / MESSAGE_NS_PER_BYTE < send->bytes)
        prospects->open = true;
    return !send->sequence || !receive->sequence || send->sequence == receive->sequence;
}

static void link_message(struct builder *builder, uint32_t id, const struct wire_leg *leg,
                         struct prospects *prospects)
{
    struct wait_graph *graph = &builder->graph;
    const struct catalog *catalog = graph->catalog;
    int32_t peer = catalog_peer(catalog, id, leg->peer);
    if (peer < 0 && leg->peer != WIRE_PEER_ANY) {
        prospects->open = true;
        return;
    }
    struct wait_graph_edge edge = {id, peer < 0 ? group_node(builder, id, leg) : (uint32_t)peer,
                                   leg, .matched = false};
    if (leg->role == WIRE_LEG_SEND && peer >= 0) {
        const struct wire_leg *legs = graph->nodes[peer].legs;
        for (uint32_t i = 0; i < graph->nodes[peer].leg_count; i++)
            if (wait_graph_fits(leg, catalog->processes[id].record.rank, &legs[i]))
                edge.matched |= pair_up(graph, leg, id, &legs[i], edge.to, prospects);
    } else {
        const struct open_send *inbox = builder->inboxes[id];
        for (ptrdiff_t i = 0; i < arrlen(inbox); i++)
            if (wait_graph_fits(inbox[i].leg, catalog->processes[inbox[i].sender].record.rank, leg))
                edge.matched |= pair_up(graph, inbox[i].leg, inbox[i].sender, leg, id, prospects);
    }
    prospects->open |= peer >= 0 && graph->nodes[peer].unlisted;
    prospects->matched |= edge.matched;
    prospects->unmatched |= !edge.matched;
    add_edge(graph, edge);
}

enum attendance { ABSENT, PRESENT, PASSED };

static enum attendance attendance(const struct wait_graph_node *member,
                                  const struct wire_leg *instance)
{
    enum attendance result = ABSENT;
    for (uint32_t i = 0; i < member->leg_count; i++) {
        const struct wire_leg *leg = &member->legs[i];
        if (leg->role != WIRE_LEG_COLLECTIVE || leg->comm != instance->comm)
            continue;
        bool same = leg->sequence == instance->sequence && leg->tag == instance->tag;
        if (same && !(leg->flags & WIRE_LEG_COMPLETED) && leg->peer == instance->peer)
            return PRESENT;
        if (leg->sequence > instance->sequence || (same && leg->flags & WIRE_LEG_COMPLETED))
            result = PASSED;
    }
    return result;
}

static void link_collective(struct builder *builder, uint32_t id, const struct wire_state *state,
                            const struct wire_leg *leg, struct prospects *prospects)
{
    struct wait_graph *graph = &builder->graph;
    int32_t root = catalog_peer(graph->catalog, id, leg->peer);
    bool for_root = state->key.awaits == WIRE_AWAITS_ROOT && root >= 0 &&
                    attendance(&graph->nodes[root], leg) == ABSENT;
    add_edge(graph,
             (struct wait_graph_edge){id, for_root ? (uint32_t)root : group_node(builder, id, leg),
                                      leg, .matched = false});
    int64_t members = MAX(catalog_comm(graph->catalog, leg->comm)->size, 1);
    int64_t spare = graph->nodes[id].lasted - WAIT_GRAPH_BLOCKED_AFTER;
    prospects->open |= !leg->sequence || spare / COLLECTIVE_NS_PER_BYTE / members < leg->bytes;
    prospects->unmatched = true;
}

/* Whether a thread may go on by itself. */
static bool link_thread(struct builder *builder, uint32_t id, const struct wire_state *state)
{
    struct wait_graph *graph = &builder->graph;
    if (!wire_in_mpi(state->key.kind))
        return catalog_thread(graph->catalog, id, state->key.thread)->record.role !=
                   WIRE_ROLE_WORKER ||
               state->key.site != WIRE_NONE;

    /* A rank that polls may give up, or do something else. */
    struct prospects prospects = {.open = graph->nodes[id].sample->end - state->since <
                                              WAIT_GRAPH_BLOCKED_AFTER ||
                                          state->key.awaits == WIRE_AWAITS_POLL ||
                                          state->flags & (WIRE_STATE_MORE | WIRE_STATE_COMPANY)};
    for (uint32_t i = 0; i < state->pending.count; i++) {
        const struct wire_leg *leg = &graph->moment->pending[state->pending.first + i];
        if (!(leg->flags & WIRE_LEG_AWAITED))
            continue;
        if (leg->comm < WIRE_FIRST_ID)
            prospects.open = true;
        else if (leg->role == WIRE_LEG_COLLECTIVE)
            link_collective(builder, id, state, leg, &prospects);
        else
            link_message(builder, id, leg, &prospects);
    }
    return prospects.open || !prospects.unmatched ||
           (prospects.matched && state->flags & WIRE_STATE_ANY);
}

/* Whether no member can leave a collective before all have entered, nor long after another. */
static bool needs_everyone(const struct catalog *catalog, const struct wire_leg *leg)
{
    static const char *const names[] = {"MPI_Barrier", "MPI_Allreduce", "MPI_Allgather",
                                        "MPI_Alltoall"};
    for (size_t i = 0; i < COUNT_OF(names) && leg->role == WIRE_LEG_COLLECTIVE; i++)
        if (strcmp(catalog_type_name(catalog, (uint32_t)leg->tag), names[i]) == 0)
            return true;
    return false;
}

static void link_group(struct wait_graph *graph, uint32_t id, const struct group *group)
{
    const struct wire_comm *comm = catalog_comm(graph->catalog, group->key.comm);
    bool collective = group->leg->role == WIRE_LEG_COLLECTIVE;
    bool everyone = needs_everyone(graph->catalog, group->leg), open = collective && *comm->remote;
    int32_t *ranks = catalog_members(*comm->remote ? comm->remote : comm->members);
    for (ptrdiff_t i = 0; i < arrlen(ranks); i++) {
        int32_t member = catalog_peer(graph->catalog, group->waiter, ranks[i]);
        if (member < 0 || graph->nodes[member].unlisted)
            open |= !everyone;
        if (member < 0)
            continue;
        enum attendance where = collective ? attendance(&graph->nodes[member], group->leg) : ABSENT;
        if (where == ABSENT || (where == PASSED && everyone))
            add_edge(graph, (struct wait_graph_edge){.from = id, .to = (uint32_t)member});
    }
    arrfree(ranks);
    int32_t members = (int32_t)graph->nodes[id].edges.count;
    graph->nodes[id].needs = open ? 0 : everyone ? members : MIN(members, 1);
}

static void fill_inboxes(struct builder *builder)
{
    const struct wait_graph *graph = &builder->graph;
    for (uint32_t id = 0; id < builder->processes; id++) {
        const struct wire_leg *legs = graph->nodes[id].legs;
        for (uint32_t i = 0; i < graph->nodes[id].leg_count; i++) {
            int32_t peer = catalog_peer(graph->catalog, id, legs[i].peer);
            if (legs[i].role == WIRE_LEG_SEND && peer >= 0 && graph->nodes[id].state)
                arrput(builder->inboxes[peer], ((struct open_send){id, &legs[i]}));
        }
    }
}

static void link_all(struct builder *builder)
{
    struct wait_graph *graph = &builder->graph;
    builder->inboxes = array_zeroed(builder->processes, sizeof *builder->inboxes);
    fill_inboxes(builder);
    for (uint32_t id = 0; id < builder->processes; id++) {
        struct wait_graph_node node = graph->nodes[id];
        for (uint32_t i = 0; node.status == WAIT_GRAPH_WAITING && i < node.sample->states.count;
             i++)
            if (link_thread(builder, id, &graph->moment->states[node.sample->states.first + i]))
                graph->nodes[id].needs = 0;
        arrfree(builder->inboxes[id]);
    }
    free(builder->inboxes);

    int64_t budget = (int64_t)builder->processes * GROUP_MEMBERS_PER_PROCESS;
    for (size_t i = 0; i < hmlenu(builder->groups) && budget > 0; i++) {
        budget -= catalog_comm(graph->catalog, builder->groups[i].key.comm)->size;
        link_group(graph, (uint32_t)(builder->processes + i), &builder->groups[i]);
    }
    hmfree(builder->groups);
}

/* Releases whatever waits for a node that can act, until only the stuck are left. */
static void release(struct wait_graph *graph)
{
    uint32_t *able = NULL;
    for (uint32_t id = 0; id < arrlenu(graph->nodes); id++)
        if (!wait_graph_stuck(graph, id))
            arrput(able, id);
    while (graph->edges && arrlen(able)) {
        uint32_t id = arrpop(able);
        for (int32_t at = graph->nodes[id].first_in; at >= 0; at = graph->edges[at].next_in)
            if (--graph->nodes[graph->edges[at].from].needs == 0)
                arrput(able, graph->edges[at].from);
    }
    arrfree(able);
}

struct wait_graph wait_graph_build(const struct catalog *catalog, const struct wire_batch *moment)
{
    struct builder builder = {{catalog, moment, .now = moment_time(moment)},
                              .processes = arrlenu(catalog->processes)};
    struct wait_graph *graph = &builder.graph;
    arrsetlen(graph->nodes, builder.processes);
    for (size_t id = 0; id < builder.processes; id++)
        graph->nodes[id] = (struct wait_graph_node){WAIT_GRAPH_SILENT, .first_in = -1};
    bool waiting = false;
    for (ptrdiff_t i = 0; i < arrlen(moment->samples); i++) {
        uint32_t id = moment->samples[i].process;
        if (id < builder.processes) {
            graph->nodes[id] = classify(graph, &moment->samples[i]);
            waiting |= graph->nodes[id].status == WAIT_GRAPH_WAITING;
        }
    }
    if (waiting) {
        link_all(&builder);
        release(graph);
    }
    return *graph;
}

void wait_graph_free(struct wait_graph *graph)
{
    arrfree(graph->nodes);
    arrfree(graph->edges);
}
