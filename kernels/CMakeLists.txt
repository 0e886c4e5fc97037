add_library(yield OBJECT yield.c)
target_link_libraries(yield INTERFACE ${CMAKE_DL_LIBS})
target_link_options(yield INTERFACE LINKER:--export-dynamic-symbol=ucp_worker_progress)
