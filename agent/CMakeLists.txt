add_library(regions INTERFACE)
target_include_directories(regions INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
install(FILES mpitop.h DESTINATION include)

find_path(STB_INCLUDE_DIR stb_ds.h PATH_SUFFIXES stb REQUIRED)
mpitop_module(wire)
target_include_directories(wire SYSTEM PUBLIC ${STB_INCLUDE_DIR})
# stb_ds's hash shifts bytes into the sign bit.
set_source_files_properties(wire/array.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift)
