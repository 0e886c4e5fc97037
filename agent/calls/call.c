#include "calls/call.h"

/* A caller higher up than this is on another stack: a signal's, or a coroutine's. */
enum { SAME_STACK = 1 << 16 };

struct meter *call_admit(const uintptr_t *frame)
{
    struct meter *meter = meter_self;
    if (!meter)
        return meter_attach();
    /* Calls that MPI makes, or the program's callbacks, are part of the outermost. */
    if ((uintptr_t)frame - meter->now.frame > SAME_STACK)
        return NULL;
    call_abandon(); /* its error handler has left by longjmp */
    return meter;
}

void call_abandon(void)
{
    struct meter *meter = meter_self;
    meter_end_call(meter, meter_open(meter), meter->now.call, 0, 0, 0);
    meter_close(meter);
}

int call_error_class(int code)
{
    int class = MPI_ERR_UNKNOWN;
    REAL(Error_class)(code, &class);
    return class;
}

int64_t call_type_size(MPI_Datatype type)
{
    MPI_Count size = 0;
    if (abi_is_type(type))
        REAL(Type_size_x)(type, &size);
    return size > 0 ? size : 0;
}
