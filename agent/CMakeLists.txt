add_library(regions INTERFACE)
target_include_directories(regions INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
install(FILES mpitop.h DESTINATION include)

find_path(STB_INCLUDE_DIR stb_ds.h PATH_SUFFIXES stb REQUIRED)
mpitop_module(wire)
target_include_directories(wire SYSTEM PUBLIC ${STB_INCLUDE_DIR})
# stb_ds shifts bytes into the sign bit, and runs on past the declared end of a block of strings.
set_source_files_properties(wire/array.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift,bounds)

mpitop_module(stream wire PkgConfig::zmq Threads::Threads)
add_library(mpitop-unwatched MODULE stream/unwatched.c)
target_link_libraries(mpitop-unwatched PRIVATE stream)
target_link_options(mpitop-unwatched PRIVATE LINKER:-z,nodelete)
set_target_properties(mpitop-unwatched PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${MPITOP_LIB})
install(TARGETS mpitop-unwatched DESTINATION lib/mpitop)
