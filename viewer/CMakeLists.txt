pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

mpitop_module(store wire PkgConfig::zstd PkgConfig::xxhash)

pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw)
mpitop_module(collect store PkgConfig::zmq PkgConfig::dw ${CMAKE_DL_LIBS} m)
configure_file(collect/openmpi.conf ${MPITOP_LIB}/openmpi.conf COPYONLY)
install(FILES collect/openmpi.conf DESTINATION lib/mpitop)

mpitop_module(query store m)

mpitop_module(diagnose query m)

pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson>=2.10)
mpitop_module(formats diagnose PkgConfig::jansson PkgConfig::xxhash)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS formats/html.css)
file(READ formats/html.css style HEX)
string(REGEX REPLACE "(..)" "0x\\1," style ${style})
file(CONFIGURE OUTPUT html.css.inc CONTENT ${style})
target_include_directories(formats PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

pkg_check_modules(otf2 IMPORTED_TARGET otf2>=3.0)
if(otf2_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS formats/otf2/*.c)
  target_sources(formats PRIVATE ${sources})
  target_link_libraries(formats PRIVATE PkgConfig::otf2)
  target_compile_definitions(formats PUBLIC MPITOP_OTF2)
endif()

file(GLOB commands CONFIGURE_DEPENDS cli/*.c)
add_executable(mpitop ${commands})
target_link_libraries(mpitop PRIVATE formats collect)
set_target_properties(mpitop PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MPITOP_BIN})
install(TARGETS mpitop)
