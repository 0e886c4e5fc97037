add_library(yield OBJECT yield.c)
target_link_libraries(yield INTERFACE ${CMAKE_DL_LIBS})
target_link_options(yield INTERFACE LINKER:--export-dynamic-symbol=ucp_worker_progress)

find_package(OpenMP REQUIRED COMPONENTS C)

# No fused multiply-add: with it, results would depend on the instruction set.
add_compile_options(-ffp-contract=off $<$<NOT:$<OR:$<CONFIG:Debug>,$<BOOL:${MPITOP_SANITIZE}>>>:-O3>)

mpitop_module(common m)
mpitop_module(powerdiff common OpenMP::OpenMP_C)
mpitop_module(reduce common MPI::mpich regions OpenMP::OpenMP_C)
mpitop_module(multigrid reduce)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(powerdiff/avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mf16c")
  set_source_files_properties(powerdiff/avx512.c PROPERTIES COMPILE_OPTIONS -mavx512f)
endif()

file(GLOB sources CONFIGURE_DEPENDS work/*.c)
add_executable(mpitop-work ${sources})
target_link_libraries(mpitop-work PRIVATE powerdiff reduce multigrid regions yield)
set_target_properties(mpitop-work PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MPITOP_BIN})
install(TARGETS mpitop-work)

add_subdirectory(labs)
