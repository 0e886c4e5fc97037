pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

mpitop_module(store wire PkgConfig::zstd PkgConfig::xxhash)

pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw)
mpitop_module(collect store PkgConfig::zmq PkgConfig::dw ${CMAKE_DL_LIBS} m)
configure_file(collect/openmpi.conf ${MPITOP_LIB}/openmpi.conf COPYONLY)
install(FILES collect/openmpi.conf DESTINATION lib/mpitop)

mpitop_module(query store m)

mpitop_module(diagnose query m)

file(GLOB commands CONFIGURE_DEPENDS cli/*.c)
add_executable(mpitop ${commands})
target_link_libraries(mpitop PRIVATE diagnose query)
set_target_properties(mpitop PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MPITOP_BIN})
install(TARGETS mpitop)
