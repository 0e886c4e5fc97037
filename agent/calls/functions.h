/*
 * Every MPI function, one row each. The preload makes its stubs from this table and each file of
 * calls/ makes the wrappers of one list, so it must not need mpi.h. A parameter's name gives its
 * type and its meaning: see struct arguments in calls/wrap.h.
 *
 * Left out are the clock, address arithmetic, conversions of handles, MPI_Abi_ and MPI_T_.
 */
#pragma once

// clang-format off

/*
 * The forms of a function, each a symbol: F(symbol, name, style, ...). LARGE adds the _c form. FAST
 * is for what programs call millions of times a second: its wrapper is compiled as one piece.
 */
#define FORMS_ONE(F, name, ...)   F(MPI_##name, name, PLAIN, __VA_ARGS__)
#define FORMS_FAST(F, name, ...)  F(MPI_##name, name, FAST, __VA_ARGS__)
#define FORMS_C(F, name, ...)     F(MPI_##name##_c, name, LARGE, __VA_ARGS__)
#define FORMS_MPIX(F, name, ...)  F(MPIX_##name, name, PLAIN, __VA_ARGS__)
#define FORMS_LARGE(...)          FORMS_ONE(__VA_ARGS__) FORMS_C(__VA_ARGS__)
#define FORMS_FAST_LARGE(F, name, ...) \
    FORMS_FAST(F, name, __VA_ARGS__) F(MPI_##name##_c, name, FAST_LARGE, __VA_ARGS__)
#define FORMS_ONE_AND_MPIX(...)   FORMS_ONE(__VA_ARGS__) FORMS_MPIX(__VA_ARGS__)
#define FORMS_FAST_LARGE_AND_MPIX FORMS_LARGE_AND_MPIX
#define FORMS_LARGE_AND_MPIX(...) FORMS_LARGE(__VA_ARGS__) FORMS_MPIX(__VA_ARGS__)
#define FORMS_FORTRAN(F, name, stem, ...) \
    F(stem##_, name, FORTRAN, __VA_ARGS__) F(stem##_f08_, name, FORTRAN, __VA_ARGS__)

/* A collective is blocking, nonblocking and persistent; Open MPI 4 has the last as an extension. */
#define THREE_WAYS(X, name, iname, forms, hook, ...) \
    X(name, forms, hook, collective_returned, __VA_ARGS__) \
    X(iname, forms, hook, collective_posted, __VA_ARGS__, request) \
    X(name##_init, forms##_AND_MPIX, hook, collective_prepared, __VA_ARGS__, info, request)

#define BOTH_WAYS(X, prefix, suffix, forms, before, after, ...) \
    X(File_##prefix##read##suffix, forms, before, read_##after, __VA_ARGS__) \
    X(File_##prefix##write##suffix, forms, before, write_##after, __VA_ARGS__)

/* Runs of parameters. */
#define FROM        buffer, count, type
#define FROM_V      buffer, counts, w1, type
#define FROM_W      buffer, counts, w1, types
#define INTO        into, into_count, into_type
#define INTO_V      into, into_counts, w2, into_type
#define INTO_W      into, into_counts, w2, into_types
#define SEND        FROM, peer, tag, comm
#define RECEIVE     INTO, source, source_tag, comm
#define REPLACE     FROM, peer, tag, source, source_tag, comm
#define PARTITIONED buffer, length, count, type, peer, tag, comm, info, request
#define REDUCTION   buffer, into, count, type, op
#define TARGET      peer, w1, w2, w3

/* Written out in lifecycle.c. Name, forms, number of parameters. */
#define LIFECYCLE_FUNCTIONS(X) \
    X(Init, ONE, 2) \
    X(Init_thread, ONE, 4) \
    X(Finalize, ONE, 0) \
    X(Abort, ONE, 2) \
    X(Session_init, ONE, 3) \
    X(Session_finalize, ONE, 1)

/* Name, forms, the hook before the call, the hook after it, parameters. */
#define POINT_FUNCTIONS(X) \
    X(Send, FAST_LARGE, sending, sent, SEND) \
    X(Ssend, LARGE, sending, sent, SEND) \
    X(Rsend, LARGE, sending, sent, SEND) \
    X(Bsend, LARGE, buffering, sent, SEND) \
    X(Isend, FAST_LARGE, none, send_posted, SEND, request) \
    X(Issend, LARGE, none, send_posted, SEND, request) \
    X(Irsend, LARGE, none, send_posted, SEND, request) \
    X(Ibsend, LARGE, none, send_posted, SEND, request) \
    X(Send_init, LARGE, none, send_prepared, SEND, request) \
    X(Ssend_init, LARGE, none, send_prepared, SEND, request) \
    X(Rsend_init, LARGE, none, send_prepared, SEND, request) \
    X(Bsend_init, LARGE, none, send_prepared, SEND, request) \
    X(Recv, FAST_LARGE, receiving, received, RECEIVE, status) \
    X(Irecv, FAST_LARGE, none, receive_posted, RECEIVE, request) \
    X(Recv_init, LARGE, none, receive_prepared, RECEIVE, request) \
    X(Sendrecv, LARGE, exchanging, exchanged, buffer, count, type, peer, tag, RECEIVE, status) \
    X(Isendrecv, LARGE, none, exchange_posted, buffer, count, type, peer, tag, RECEIVE, request) \
    X(Sendrecv_replace, LARGE, replacing, exchanged, REPLACE, status) \
    X(Isendrecv_replace, LARGE, none, replace_posted, REPLACE, request) \
    X(Probe, ONE, probing, probed, source, source_tag, comm, status) \
    X(Iprobe, FAST, polling, polled, source, source_tag, comm, flag, status) \
    X(Mprobe, ONE, probing, matched, source, source_tag, comm, message, status) \
    X(Improbe, ONE, polling, poll_matched, source, source_tag, comm, flag, message, status) \
    X(Mrecv, LARGE, claiming, claimed, into, into_count, into_type, message, status) \
    X(Imrecv, LARGE, claiming, claim_posted, into, into_count, into_type, message, request) \
    X(Psend_init, ONE, none, parts_to_send, PARTITIONED) \
    X(Precv_init, ONE, none, parts_to_receive, PARTITIONED) \
    X(Parrived, ONE, none, part_tested, w1, w2, flag) \
    X(Pready, ONE, none, none, WORDS_2) \
    X(Pready_list, ONE, none, none, WORDS_3) \
    X(Pready_range, ONE, none, none, WORDS_3)

#define REQUEST_FUNCTIONS(X) \
    X(Start, ONE, none, one_started, requests) \
    X(Startall, ONE, none, all_started, length, requests) \
    X(Wait, FAST, waiting_one, all_done, requests, status) \
    X(Waitall, FAST, waiting_all, all_done, length, requests, statuses) \
    X(Waitany, ONE, waiting_any, one_done, length, requests, indices, status) \
    X(Waitsome, ONE, waiting_some, some_done, length, requests, done, indices, statuses) \
    X(Test, FAST, testing_one, all_done, requests, flag, status) \
    X(Testall, ONE, testing_all, all_done, length, requests, flag, statuses) \
    X(Testany, FAST, testing_any, one_done, length, requests, indices, flag, status) \
    X(Testsome, ONE, testing_some, some_done, length, requests, done, indices, statuses) \
    X(Request_get_status, ONE, peeking, peeked, handle, flag, w1) \
    X(Request_get_status_all, ONE, testing_all, peeked, length, requests, flag, w1) \
    X(Request_get_status_any, ONE, testing_any, peeked, length, requests, indices, flag, w1) \
    X(Request_get_status_some, ONE, testing_some, peeked, length, requests, done, indices, w1) \
    X(Request_free, ONE, freeing, none, requests) \
    X(Cancel, ONE, none, none, requests)

#define COLLECTIVE_FUNCTIONS(X) \
    THREE_WAYS(X, Barrier, Ibarrier, ONE, barrier, comm) \
    THREE_WAYS(X, Bcast, Ibcast, LARGE, broadcast, buffer, count, type, root, comm) \
    THREE_WAYS(X, Reduce, Ireduce, LARGE, reduce, REDUCTION, root, comm) \
    THREE_WAYS(X, Allreduce, Iallreduce, FAST_LARGE, reduce_all, REDUCTION, comm) \
    THREE_WAYS(X, Scan, Iscan, LARGE, reduce_all, REDUCTION, comm) \
    THREE_WAYS(X, Exscan, Iexscan, LARGE, scan_exclusive, REDUCTION, comm) \
    THREE_WAYS(X, Reduce_scatter_block, Ireduce_scatter_block, LARGE, reduce_scatter, \
               REDUCTION, comm) \
    THREE_WAYS(X, Reduce_scatter, Ireduce_scatter, LARGE, reduce_scatter, \
               buffer, into, counts, type, op, comm) \
    THREE_WAYS(X, Gather, Igather, LARGE, gather, FROM, INTO, root, comm) \
    THREE_WAYS(X, Gatherv, Igatherv, LARGE, gather, FROM, INTO_V, root, comm) \
    THREE_WAYS(X, Scatter, Iscatter, LARGE, scatter, FROM, INTO, root, comm) \
    THREE_WAYS(X, Scatterv, Iscatterv, LARGE, scatter, FROM_V, INTO, root, comm) \
    THREE_WAYS(X, Allgather, Iallgather, LARGE, gather_all, FROM, INTO, comm) \
    THREE_WAYS(X, Allgatherv, Iallgatherv, LARGE, gather_all, FROM, INTO_V, comm) \
    THREE_WAYS(X, Alltoall, Ialltoall, LARGE, all_to_all, FROM, INTO, comm) \
    THREE_WAYS(X, Alltoallv, Ialltoallv, LARGE, all_to_all, FROM_V, INTO_V, comm) \
    THREE_WAYS(X, Alltoallw, Ialltoallw, LARGE, all_to_all, FROM_W, INTO_W, comm) \
    THREE_WAYS(X, Neighbor_allgather, Ineighbor_allgather, LARGE, gather_near, FROM, INTO, comm) \
    THREE_WAYS(X, Neighbor_allgatherv, Ineighbor_allgatherv, LARGE, gather_near, \
               FROM, INTO_V, comm) \
    THREE_WAYS(X, Neighbor_alltoall, Ineighbor_alltoall, LARGE, to_near, FROM, INTO, comm) \
    THREE_WAYS(X, Neighbor_alltoallv, Ineighbor_alltoallv, LARGE, to_near, FROM_V, INTO_V, comm) \
    THREE_WAYS(X, Neighbor_alltoallw, Ineighbor_alltoallw, LARGE, to_near, FROM_W, INTO_W, comm)

#define COMM_FUNCTIONS(X) \
    X(Comm_dup, ONE, collective, copied, comm, new_comm) \
    X(Comm_dup_with_info, ONE, collective, copied, comm, info, new_comm) \
    X(Comm_idup, ONE, collective, copy_posted, comm, new_comm, request) \
    X(Comm_idup_with_info, ONE, collective, copy_posted, comm, info, new_comm, request) \
    X(Comm_create, ONE, collective, derived, comm, w1, new_comm) \
    X(Comm_split, ONE, collective, derived, comm, WORDS_2, new_comm) \
    X(Comm_split_type, ONE, collective, derived, comm, WORDS_3, new_comm) \
    X(Intercomm_merge, ONE, collective, derived, comm, w1, new_comm) \
    X(Cart_create, ONE, collective, derived, comm, WORDS_4, new_comm) \
    X(Cart_sub, ONE, collective, derived, comm, w1, new_comm) \
    X(Graph_create, ONE, collective, derived, comm, WORDS_4, new_comm) \
    X(Dist_graph_create, ONE, collective, derived, comm, WORDS_7, new_comm) \
    X(Dist_graph_create_adjacent, ONE, collective, derived, comm, WORDS_8, new_comm) \
    X(Intercomm_create, ONE, collective, founded, comm, WORDS_4, new_comm) \
    X(Comm_create_group, ONE, founding, founded, WORDS_3, new_comm) \
    X(Comm_create_from_group, ONE, founding, founded, WORDS_4, new_comm) \
    X(Intercomm_create_from_groups, ONE, founding, founded, WORDS_7, new_comm) \
    X(Comm_spawn, ONE, collective, founded, WORDS_5, comm, new_comm, w6) \
    X(Comm_spawn_multiple, ONE, collective, founded, WORDS_6, comm, new_comm, w7) \
    X(Comm_accept, ONE, collective, founded, WORDS_3, comm, new_comm) \
    X(Comm_connect, ONE, collective, founded, WORDS_3, comm, new_comm) \
    X(Comm_join, ONE, founding, founded, w1, new_comm) \
    X(Comm_shrink, MPIX, founding, founded, w1, new_comm) \
    X(Comm_agree, MPIX, collective, collective_returned, comm, w1) \
    X(Comm_set_name, ONE, none, named, comm, name) \
    X(Comm_free, ONE, dropping, none, new_comm) \
    X(Comm_disconnect, ONE, disconnecting, collective_returned, new_comm)

#define WINDOW_FUNCTIONS(X) \
    X(Win_create, LARGE, collective, window_made, WORDS_4, comm, new_window) \
    X(Win_create_dynamic, ONE, collective, window_made, info, comm, new_window) \
    X(Win_allocate, LARGE, collective, window_made, WORDS_3, comm, w4, new_window) \
    X(Win_allocate_shared, LARGE, collective, window_made, WORDS_3, comm, w4, new_window) \
    X(Win_free, ONE, window_closing, collective_returned, new_window) \
    X(Win_set_name, ONE, none, window_named, window, name) \
    X(Win_fence, ONE, fencing, collective_returned, w1, window) \
    X(Win_post, ONE, on_window, none, WORDS_2, window) \
    X(Win_start, ONE, on_window, none, WORDS_2, window) \
    X(Win_complete, ONE, on_window, none, window) \
    X(Win_wait, ONE, on_window, none, window) \
    X(Win_test, ONE, on_window, window_tested, window, flag) \
    X(Win_lock, ONE, on_target, none, w1, peer, w2, window) \
    X(Win_unlock, ONE, on_target, none, peer, window) \
    X(Win_flush, ONE, on_target, none, peer, window) \
    X(Win_flush_local, ONE, on_target, none, peer, window) \
    X(Win_lock_all, ONE, on_window, none, w1, window) \
    X(Win_unlock_all, ONE, on_window, none, window) \
    X(Win_flush_all, ONE, on_window, none, window) \
    X(Win_flush_local_all, ONE, on_window, none, window) \
    X(Win_sync, ONE, on_window, none, window) \
    X(Put, LARGE, on_target, put, FROM, TARGET, window) \
    X(Rput, LARGE, on_target, put, FROM, TARGET, window, request) \
    X(Get, LARGE, on_target, got, INTO, TARGET, window) \
    X(Rget, LARGE, on_target, got, INTO, TARGET, window, request) \
    X(Accumulate, LARGE, on_target, put, FROM, TARGET, op, window) \
    X(Raccumulate, LARGE, on_target, put, FROM, TARGET, op, window, request) \
    X(Get_accumulate, LARGE, on_target, swapped, FROM, INTO, TARGET, op, window) \
    X(Rget_accumulate, LARGE, on_target, swapped, FROM, INTO, TARGET, op, window, request) \
    X(Fetch_and_op, ONE, on_target, fetched, buffer, into, type, peer, w1, op, window) \
    X(Compare_and_swap, ONE, on_target, compared, WORDS_3, type, peer, w4, window)

#define FILE_FUNCTIONS(X) \
    X(File_open, ONE, collective, opened, comm, name, WORDS_2, new_file) \
    X(File_close, ONE, closing, collective_returned, new_file) \
    X(File_delete, ONE, none, none, WORDS_2) \
    X(File_set_size, ONE, all_on_file, collective_returned, file, w1) \
    X(File_preallocate, ONE, all_on_file, collective_returned, file, w1) \
    X(File_set_info, ONE, all_on_file, collective_returned, file, w1) \
    X(File_set_view, ONE, all_on_file, collective_returned, file, WORDS_5) \
    X(File_set_atomicity, ONE, all_on_file, collective_returned, file, w1) \
    X(File_seek_shared, ONE, all_on_file, collective_returned, file, WORDS_2) \
    X(File_sync, ONE, all_on_file, collective_returned, file) \
    X(File_seek, ONE, on_file, none, file, WORDS_2) \
    X(File_get_size, ONE, on_file, none, file, w1) \
    X(File_get_position_shared, ONE, on_file, none, file, w1) \
    BOTH_WAYS(X, , , LARGE, on_file, done, file, FROM, status) \
    BOTH_WAYS(X, i, , LARGE, on_file, posted, file, FROM, request) \
    BOTH_WAYS(X, , _at, LARGE, on_file, done, file, offset, FROM, status) \
    BOTH_WAYS(X, i, _at, LARGE, on_file, posted, file, offset, FROM, request) \
    BOTH_WAYS(X, , _shared, LARGE, on_file, done, file, FROM, status) \
    BOTH_WAYS(X, i, _shared, LARGE, on_file, posted, file, FROM, request) \
    BOTH_WAYS(X, , _all, LARGE, all_on_file, done, file, FROM, status) \
    BOTH_WAYS(X, i, _all, LARGE, on_file, posted, file, FROM, request) \
    BOTH_WAYS(X, , _all_begin, LARGE, all_on_file, begun, file, FROM) \
    BOTH_WAYS(X, , _all_end, ONE, on_file, ended, file, buffer, status) \
    BOTH_WAYS(X, , _at_all, LARGE, all_on_file, done, file, offset, FROM, status) \
    BOTH_WAYS(X, i, _at_all, LARGE, on_file, posted, file, offset, FROM, request) \
    BOTH_WAYS(X, , _at_all_begin, LARGE, all_on_file, begun, file, offset, FROM) \
    BOTH_WAYS(X, , _at_all_end, ONE, on_file, ended, file, buffer, status) \
    BOTH_WAYS(X, , _ordered, LARGE, all_on_file, done, file, FROM, status) \
    BOTH_WAYS(X, , _ordered_begin, LARGE, all_on_file, begun, file, FROM) \
    BOTH_WAYS(X, , _ordered_end, ONE, on_file, ended, file, buffer, status)

/* Only timed. Name, forms, number of parameters (the largest, where forms differ). */
#define LOCAL_FUNCTIONS(X) \
    X(Add_error_class, ONE, 1) X(Add_error_code, ONE, 2) X(Add_error_string, ONE, 2) \
    X(Address, ONE, 2) X(Alloc_mem, ONE, 3) X(Attr_delete, ONE, 2) X(Attr_get, ONE, 4) \
    X(Attr_put, ONE, 3) X(Buffer_attach, LARGE, 2) X(Buffer_detach, LARGE, 2) \
    X(Buffer_flush, ONE, 0) X(Buffer_iflush, ONE, 1) X(Cart_coords, ONE, 4) X(Cart_get, ONE, 5) \
    X(Cart_map, ONE, 5) X(Cart_rank, ONE, 3) X(Cart_shift, ONE, 5) X(Cartdim_get, ONE, 2) \
    X(Close_port, ONE, 1) X(Comm_attach_buffer, LARGE, 3) X(Comm_call_errhandler, ONE, 2) \
    X(Comm_compare, ONE, 3) X(Comm_create_errhandler, ONE, 2) X(Comm_create_keyval, ONE, 4) \
    X(Comm_delete_attr, ONE, 2) X(Comm_detach_buffer, LARGE, 3) X(Comm_flush_buffer, ONE, 1) \
    X(Comm_free_keyval, ONE, 1) X(Comm_get_attr, ONE, 4) X(Comm_get_errhandler, ONE, 2) \
    X(Comm_get_info, ONE, 2) X(Comm_get_name, ONE, 3) X(Comm_get_parent, ONE, 1) \
    X(Comm_group, ONE, 2) X(Comm_iflush_buffer, ONE, 2) X(Comm_rank, ONE, 2) \
    X(Comm_remote_group, ONE, 2) X(Comm_remote_size, ONE, 2) X(Comm_set_attr, ONE, 3) \
    X(Comm_set_errhandler, ONE, 2) X(Comm_set_info, ONE, 2) X(Comm_size, ONE, 2) \
    X(Comm_test_inter, ONE, 2) X(Dims_create, ONE, 3) X(Dist_graph_neighbors, ONE, 7) \
    X(Dist_graph_neighbors_count, ONE, 4) X(Errhandler_create, ONE, 2) X(Errhandler_free, ONE, 1) \
    X(Errhandler_get, ONE, 2) X(Errhandler_set, ONE, 2) X(Error_class, ONE, 2) \
    X(Error_string, ONE, 3) X(File_call_errhandler, ONE, 2) X(File_create_errhandler, ONE, 2) \
    X(File_get_amode, ONE, 2) X(File_get_atomicity, ONE, 2) X(File_get_byte_offset, ONE, 3) \
    X(File_get_errhandler, ONE, 2) X(File_get_group, ONE, 2) X(File_get_info, ONE, 2) \
    X(File_get_position, ONE, 2) X(File_get_type_extent, LARGE, 3) X(File_get_view, ONE, 5) \
    X(File_set_errhandler, ONE, 2) X(Finalized, ONE, 1) X(Free_mem, ONE, 1) \
    X(Get_address, ONE, 2) X(Get_count, LARGE, 3) X(Get_elements, LARGE, 3) \
    X(Get_elements_x, ONE, 3) X(Get_hw_resource_info, ONE, 1) X(Get_library_version, ONE, 2) \
    X(Get_processor_name, ONE, 2) X(Get_version, ONE, 2) X(Graph_get, ONE, 5) \
    X(Graph_map, ONE, 5) X(Graph_neighbors, ONE, 4) X(Graph_neighbors_count, ONE, 3) \
    X(Graphdims_get, ONE, 3) X(Grequest_complete, ONE, 1) X(Grequest_start, ONE_AND_MPIX, 7) \
    X(Group_compare, ONE, 3) X(Group_difference, ONE, 3) X(Group_excl, ONE, 4) \
    X(Group_free, ONE, 1) X(Group_from_session_pset, ONE, 3) X(Group_incl, ONE, 4) \
    X(Group_intersection, ONE, 3) X(Group_range_excl, ONE, 4) X(Group_range_incl, ONE, 4) \
    X(Group_rank, ONE, 2) X(Group_size, ONE, 2) X(Group_translate_ranks, ONE, 5) \
    X(Group_union, ONE, 3) X(Info_create, ONE, 1) X(Info_create_env, ONE, 3) \
    X(Info_delete, ONE, 2) X(Info_dup, ONE, 2) X(Info_free, ONE, 1) X(Info_get, ONE, 5) \
    X(Info_get_nkeys, ONE, 2) X(Info_get_nthkey, ONE, 3) X(Info_get_string, ONE, 5) \
    X(Info_get_valuelen, ONE, 4) X(Info_set, ONE, 3) X(Initialized, ONE, 1) \
    X(Is_thread_main, ONE, 1) X(Keyval_create, ONE, 4) X(Keyval_free, ONE, 1) \
    X(Lookup_name, ONE, 3) X(Op_commutative, ONE, 2) X(Op_create, LARGE, 3) X(Op_free, ONE, 1) \
    X(Open_port, ONE, 2) X(Pack, LARGE, 7) X(Pack_external, LARGE, 7) \
    X(Pack_external_size, LARGE, 4) X(Pack_size, LARGE, 4) X(Pcontrol, ONE, 2) \
    X(Publish_name, ONE, 3) X(Query_thread, ONE, 1) X(Reduce_local, LARGE, 5) \
    X(Register_datarep, LARGE, 5) X(Remove_error_class, ONE, 1) X(Remove_error_code, ONE, 1) \
    X(Remove_error_string, ONE, 1) X(Session_attach_buffer, LARGE, 3) \
    X(Session_call_errhandler, ONE, 2) X(Session_create_errhandler, ONE, 2) \
    X(Session_detach_buffer, LARGE, 3) X(Session_flush_buffer, ONE, 1) \
    X(Session_get_errhandler, ONE, 2) X(Session_get_info, ONE, 2) X(Session_get_nth_pset, ONE, 5) \
    X(Session_get_num_psets, ONE, 3) X(Session_get_pset_info, ONE, 3) \
    X(Session_iflush_buffer, ONE, 2) X(Session_set_errhandler, ONE, 2) \
    X(Status_get_error, ONE, 2) X(Status_get_source, ONE, 2) X(Status_get_tag, ONE, 2) \
    X(Status_set_cancelled, ONE, 2) X(Status_set_elements, LARGE, 3) \
    X(Status_set_elements_x, ONE, 3) X(Status_set_error, ONE, 2) X(Status_set_source, ONE, 2) \
    X(Status_set_tag, ONE, 2) X(Test_cancelled, ONE, 2) X(Topo_test, ONE, 2) \
    X(Type_commit, ONE, 1) X(Type_contiguous, LARGE, 3) X(Type_create_darray, LARGE, 10) \
    X(Type_create_f90_complex, ONE, 3) X(Type_create_f90_integer, ONE, 2) \
    X(Type_create_f90_real, ONE, 3) X(Type_create_hindexed, LARGE, 5) \
    X(Type_create_hindexed_block, LARGE, 5) X(Type_create_hvector, LARGE, 5) \
    X(Type_create_indexed_block, LARGE, 5) X(Type_create_keyval, ONE, 4) \
    X(Type_create_resized, LARGE, 4) X(Type_create_struct, LARGE, 5) \
    X(Type_create_subarray, LARGE, 7) X(Type_delete_attr, ONE, 2) X(Type_dup, ONE, 2) \
    X(Type_extent, ONE, 2) X(Type_free, ONE, 1) X(Type_free_keyval, ONE, 1) \
    X(Type_get_attr, ONE, 4) X(Type_get_contents, LARGE, 9) X(Type_get_envelope, LARGE, 6) \
    X(Type_get_extent, LARGE, 3) X(Type_get_extent_x, ONE, 3) X(Type_get_name, ONE, 3) \
    X(Type_get_true_extent, LARGE, 3) X(Type_get_true_extent_x, ONE, 3) \
    X(Type_get_value_index, ONE, 3) X(Type_hindexed, ONE, 5) X(Type_hvector, ONE, 5) \
    X(Type_indexed, LARGE, 5) X(Type_lb, ONE, 2) X(Type_match_size, ONE, 3) \
    X(Type_set_attr, ONE, 3) X(Type_set_name, ONE, 2) X(Type_size, LARGE, 2) \
    X(Type_size_x, ONE, 2) X(Type_struct, ONE, 5) X(Type_ub, ONE, 2) X(Type_vector, LARGE, 5) \
    X(Unpack, LARGE, 7) X(Unpack_external, LARGE, 7) X(Unpublish_name, ONE, 3) \
    X(Win_attach, ONE, 3) X(Win_call_errhandler, ONE, 2) X(Win_create_errhandler, ONE, 2) \
    X(Win_create_keyval, ONE, 4) X(Win_delete_attr, ONE, 2) X(Win_detach, ONE, 2) \
    X(Win_free_keyval, ONE, 1) X(Win_get_attr, ONE, 4) X(Win_get_errhandler, ONE, 2) \
    X(Win_get_group, ONE, 2) X(Win_get_info, ONE, 2) X(Win_get_name, ONE, 3) \
    X(Win_set_attr, ONE, 3) X(Win_set_errhandler, ONE, 2) X(Win_set_info, ONE, 2) \
    X(Win_shared_query, LARGE, 5) X(Comm_failure_ack, MPIX, 1) X(Comm_failure_get_acked, MPIX, 2) \
    X(Comm_revoke, MPIX, 1) X(Delete_error_class, MPIX, 1) X(Delete_error_code, MPIX, 1) \
    X(Delete_error_string, MPIX, 1) X(GPU_query_support, MPIX, 2) \
    X(Grequest_class_allocate, MPIX, 3) X(Grequest_class_create, MPIX, 6) \
    X(Query_cuda_support, MPIX, 0) X(Query_hip_support, MPIX, 0) X(Query_ze_support, MPIX, 0)

/* The Fortran bindings of these go past the C function, so they are wrapped themselves. */
#define FORTRAN_FUNCTIONS(X) \
    X(Attr_get, FORTRAN, mpi_attr_get, 5) \
    X(Attr_put, FORTRAN, mpi_attr_put, 4) \
    X(Comm_get_attr, FORTRAN, mpi_comm_get_attr, 5) \
    X(Comm_set_attr, FORTRAN, mpi_comm_set_attr, 4) \
    X(Type_get_attr, FORTRAN, mpi_type_get_attr, 5) \
    X(Type_set_attr, FORTRAN, mpi_type_set_attr, 4) \
    X(Win_get_attr, FORTRAN, mpi_win_get_attr, 5) \
    X(Win_set_attr, FORTRAN, mpi_win_set_attr, 4) \
    X(Keyval_create, FORTRAN, mpi_keyval_create, 5) \
    X(Comm_create_keyval, FORTRAN, mpi_comm_create_keyval, 5) \
    X(Type_create_keyval, FORTRAN, mpi_type_create_keyval, 5) \
    X(Win_create_keyval, FORTRAN, mpi_win_create_keyval, 5) \
    X(Errhandler_create, FORTRAN, mpi_errhandler_create, 3) \
    X(Comm_create_errhandler, FORTRAN, mpi_comm_create_errhandler, 3) \
    X(File_create_errhandler, FORTRAN, mpi_file_create_errhandler, 3) \
    X(Win_create_errhandler, FORTRAN, mpi_win_create_errhandler, 3) \
    X(Session_create_errhandler, FORTRAN, mpi_session_create_errhandler, 3) \
    X(Type_match_size, FORTRAN, mpi_type_match_size, 4)

#define ALL_FUNCTIONS(X) \
    LIFECYCLE_FUNCTIONS(X) POINT_FUNCTIONS(X) REQUEST_FUNCTIONS(X) COLLECTIVE_FUNCTIONS(X) \
    COMM_FUNCTIONS(X) WINDOW_FUNCTIONS(X) FILE_FUNCTIONS(X) LOCAL_FUNCTIONS(X)
#define ALL_ROWS(X) ALL_FUNCTIONS(X) FORTRAN_FUNCTIONS(X)

#ifndef __ASSEMBLER__
#define SYMBOL_ID(symbol, ...)       SYMBOL_##symbol,
#define SYMBOL_IDS(name, forms, ...) FORMS_##forms(SYMBOL_ID, name, __VA_ARGS__)
enum symbol { ALL_ROWS(SYMBOL_IDS) SYMBOLS };
#endif

// clang-format on
