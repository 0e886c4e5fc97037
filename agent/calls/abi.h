/*
 * The few things that are read straight from handles and statuses, because asking MPI costs as much
 * as the rest of a wrapper, or would raise an error of its own. Each is fixed by the library's ABI.
 */
#pragma once

#include "measure/shared.h"

#include <stdbool.h>

#include <mpi.h>

/* A handle as the key of a table. */
#define HANDLE(handle)         ((uint64_t)(uintptr_t)(handle) << 2 | 1)
#define MESSAGE_HANDLE(handle) ((uint64_t)(uintptr_t)(handle) << 2 | 2)

#ifdef MPICH_VERSION

/* MPICH leaves the status of an MPI_Isendrecv unset. */
enum { ABI_EXCHANGE_HAS_STATUS = false };

/* The top two bits tell invalid, built-in and allocated handles; the next four, the kind. */
HOT bool abi_is_type(MPI_Datatype type)
{
    return (uint32_t)type >> 30 && ((uint32_t)type >> 26 & 15) == ((uint32_t)MPI_BYTE >> 26 & 15);
}

/* 0 unless the type is built in. */
HOT int64_t abi_type_size(MPI_Datatype type)
{
    return (uint32_t)type >> 26 == (uint32_t)MPI_BYTE >> 26 ? type >> 8 & 0xff : 0;
}

/* False for the null request, and for the one handle that all sends share which end at once. */
HOT bool abi_is_open(MPI_Request request)
{
    return (uint32_t)request >> 31;
}

HOT int64_t abi_status_bytes(const MPI_Status *status)
{
    return (int64_t)((uint64_t)((uint32_t)status->count_hi_and_cancelled >> 1) << 32 |
                     (uint32_t)status->count_lo);
}

HOT bool abi_status_cancelled(const MPI_Status *status)
{
    return status->count_hi_and_cancelled & 1;
}

#else

enum { ABI_EXCHANGE_HAS_STATUS = true };

extern struct ompi_request_t ompi_request_empty __attribute__((weak));
extern struct ompi_request_t ompi_request_empty_send __attribute__((weak));

HOT bool abi_is_type(MPI_Datatype type)
{
    return type && type != MPI_DATATYPE_NULL;
}

HOT int64_t abi_type_size(MPI_Datatype type)
{
    return type == MPI_BYTE;
}

HOT bool abi_is_open(MPI_Request request)
{
    return request != MPI_REQUEST_NULL && request != &ompi_request_empty &&
           request != &ompi_request_empty_send;
}

HOT int64_t abi_status_bytes(const MPI_Status *status)
{
    return (int64_t)status->_ucount;
}

HOT bool abi_status_cancelled(const MPI_Status *status)
{
    return status->_cancelled;
}

#endif
