/*
 * Collective communication. A rank's bytes are what the call takes from its send buffer and puts in
 * its receive buffer, also when those are one. No argument that MPI ignores on this rank is read.
 */
#include "calls/collective_call.h"

/* One side of a call: a block for each of several ranks. */
struct blocks {
    int64_t count;
    const void *counts; /* if they differ */
    MPI_Datatype type;
    const MPI_Datatype *types; /* if they differ */
    bool large;
};

static struct blocks from(const struct arguments *a)
{
    return (struct blocks){count_of(a, a->count), a->counts, a->type, a->types, a->large};
}

static struct blocks into(const struct arguments *a)
{
    return (struct blocks){count_of(a, a->into_count), a->into_counts, a->into_type, a->into_types,
                           a->large};
}

static int64_t count_at(const struct blocks *blocks, int index)
{
    if (!blocks->counts)
        return blocks->count;
    return blocks->large ? ((const MPI_Count *)blocks->counts)[index]
                         : ((const int *)blocks->counts)[index];
}

/* The bytes of the blocks below `end`, but for those with a bit in `absent`. */
static int64_t sum_of(struct blocks blocks, int end, uint64_t absent)
{
    if (!blocks.counts)
        return call_bytes(blocks.count, blocks.type) * (end - __builtin_popcountll(absent));
    int64_t sum = 0;
    for (int i = 0; i < end; i++, absent >>= 1) {
        int64_t count = absent & 1 ? 0 : count_at(&blocks, i);
        sum += blocks.types ? call_bytes(count, blocks.types[i]) : count > 0 ? count : 0;
    }
    return blocks.types ? sum : call_bytes(sum, blocks.type);
}

static int64_t of_all(const struct arguments *a, struct blocks blocks)
{
    return sum_of(blocks, a->context->peer_count, 0);
}

static int64_t of_own(const struct arguments *a, struct blocks blocks)
{
    return call_bytes(count_at(&blocks, a->context->rank), blocks.type);
}

static void flow(struct call *call, const struct arguments *a, int64_t sent, int64_t received)
{
    collective_call_begin(call, a->context, a->request ? WIRE_AWAITS_NOTHING : WIRE_AWAITS_ALL,
                          WIRE_PEER_NONE, sent, received);
}

HOOK(barrier)
{
    collective(call, a);
}

HOOK(reduce_all)
{
    a->context = context_of(a->comm);
    int64_t bytes = bytes_from(a);
    flow(call, a, bytes, bytes);
}

HOOK(scan_exclusive)
{
    a->context = context_of(a->comm);
    int64_t bytes = bytes_from(a);
    flow(call, a, bytes, a->context->rank > 0 ? bytes : 0);
}

HOOK(reduce_scatter)
{
    a->context = context_of(a->comm);
    flow(call, a, sum_of(from(a), a->context->size, 0), of_own(a, from(a)));
}

HOOK(gather_all)
{
    a->context = context_of(a->comm);
    flow(call, a, a->buffer == MPI_IN_PLACE ? of_own(a, into(a)) : bytes_from(a),
         of_all(a, into(a)));
}

HOOK(all_to_all)
{
    a->context = context_of(a->comm);
    int64_t received = of_all(a, into(a));
    flow(call, a, a->buffer == MPI_IN_PLACE ? received : of_all(a, from(a)), received);
}

HOOK(gather_near)
{
    const struct context *context = a->context = context_of(a->comm);
    bool heard = context->destinations > __builtin_popcountll(context->absent);
    flow(call, a, heard ? bytes_from(a) : 0, sum_of(into(a), context->sources, context->absent));
}

HOOK(to_near)
{
    const struct context *context = a->context = context_of(a->comm);
    flow(call, a, sum_of(from(a), context->destinations, context->absent),
         sum_of(into(a), context->sources, context->absent));
}

/* On an intercommunicator the root has no block of its own, and the rest of its group no part. */
struct part {
    bool root, leaf;
};

static struct part find_part(struct arguments *a)
{
    const struct context *context = a->context = context_of(a->comm);
    if (context->inter)
        return (struct part){.root = a->root == MPI_ROOT, .leaf = a->root >= 0};
    return (struct part){.root = a->root == context->rank, .leaf = true};
}

/* `awaits` is for the side that receives. The other is held up only if MPI cannot buffer. */
static void rooted_flow(struct call *call, const struct arguments *a, bool receives,
                        enum wire_awaits awaits, int64_t sent, int64_t received)
{
    const struct context *context = a->context;
    int32_t root = a->root == MPI_ROOT ? group_peer(context->members, context->rank)
                                       : group_peer(context->peers, a->root);
    collective_call_begin(call, a->context,
                          a->request ? WIRE_AWAITS_NOTHING
                          : receives ? awaits
                                     : WIRE_AWAITS_ALL,
                          root, sent, received);
}

HOOK(broadcast)
{
    struct part is = find_part(a);
    int64_t bytes = is.root || is.leaf ? bytes_from(a) : 0;
    rooted_flow(call, a, !is.root, WIRE_AWAITS_ROOT, is.root ? bytes : 0, is.root ? 0 : bytes);
}

HOOK(reduce)
{
    struct part is = find_part(a);
    int64_t bytes = is.root || is.leaf ? bytes_from(a) : 0;
    rooted_flow(call, a, is.root, WIRE_AWAITS_CONTRIBUTORS, is.leaf ? bytes : 0,
                is.root ? bytes : 0);
}

HOOK(gather)
{
    struct part is = find_part(a);
    int64_t sent = 0;
    if (is.leaf)
        sent = is.root && a->buffer == MPI_IN_PLACE ? of_own(a, into(a)) : bytes_from(a);
    rooted_flow(call, a, is.root, WIRE_AWAITS_CONTRIBUTORS, sent, is.root ? of_all(a, into(a)) : 0);
}

HOOK(scatter)
{
    struct part is = find_part(a);
    int64_t received = 0;
    if (is.leaf)
        received = is.root && a->into == MPI_IN_PLACE ? of_own(a, from(a)) : bytes_into(a);
    rooted_flow(call, a, !is.root, WIRE_AWAITS_ROOT, is.root ? of_all(a, from(a)) : 0, received);
}

HOOK(collective_posted)
{
    collective_call_post(call, a->context, a->request);
}

HOOK(collective_prepared)
{
    collective_call_prepare(call, a->context, a->request);
}

#define KIND WIRE_KIND_COLLECTIVE
COLLECTIVE_FUNCTIONS(WRAP)
