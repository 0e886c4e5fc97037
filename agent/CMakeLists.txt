add_library(regions INTERFACE)
target_include_directories(regions INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
install(FILES mpitop.h mpitop.f90 DESTINATION include)
install(FILES mpitop.py DESTINATION share/mpitop/python)

find_path(STB_INCLUDE_DIR stb_ds.h PATH_SUFFIXES stb REQUIRED)
mpitop_module(base AS agent-base)
target_include_directories(agent-base SYSTEM PUBLIC ${STB_INCLUDE_DIR})
# stb_ds shifts bytes into the sign bit, and runs on past the declared end of a block of strings.
set_source_files_properties(base/array.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift,bounds)

mpitop_module(wire agent-base)

mpitop_module(measure wire Threads::Threads ${CMAKE_DL_LIBS})

mpitop_module(stream measure wire PkgConfig::zmq Threads::Threads)
add_library(mpitop-unwatched MODULE stream/unwatched.c)
target_link_libraries(mpitop-unwatched PRIVATE stream)
target_link_options(mpitop-unwatched PRIVATE LINKER:-z,nodelete)
set_target_properties(mpitop-unwatched PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${MPITOP_LIB})
install(TARGETS mpitop-unwatched DESTINATION lib/mpitop)

# An agent is not linked with its MPI: it must use the copy that the process has, by whatever name.
file(GLOB sources CONFIGURE_DEPENDS calls/*.c)
foreach(mpi IN LISTS MPITOP_MPIS)
  add_library(mpitop-${mpi} MODULE ${sources})
  target_include_directories(mpitop-${mpi} SYSTEM PRIVATE
                             $<TARGET_PROPERTY:MPI::${mpi},INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(mpitop-${mpi} PRIVATE stream)
  target_link_options(mpitop-${mpi} PRIVATE LINKER:-z,nodelete)
  # Tracking the variables of 600 wrappers would double the time to compile them.
  target_compile_options(mpitop-${mpi} PRIVATE $<$<CONFIG:RelWithDebInfo>:-g1>)
  # Vectors would load what was just stored in pieces: see leg_copy().
  target_compile_options(mpitop-${mpi} PRIVATE -fno-tree-slp-vectorize -fexceptions)
  list(APPEND agents mpitop-${mpi})
endforeach()

# The preload enters launchers and shells too, so it goes without a sanitizer's runtime.
enable_language(ASM)
add_library(preload MODULE preload/bind.c preload/stubs.S preload/weak.c)
target_include_directories(preload PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(preload PRIVATE -fno-sanitize=all)
target_link_options(preload PRIVATE -fno-sanitize=all)
target_link_libraries(preload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(preload ${agents} mpitop-unwatched)
set_target_properties(preload PROPERTIES OUTPUT_NAME mpitop)
set_target_properties(preload ${agents} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${MPITOP_LIB})
install(TARGETS preload ${agents} DESTINATION lib/mpitop)
