# Lets a target include the bytes of a file, for an array's initialiser, as "<its name>.inc".
function(mpitop_embed target file)
  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  cmake_path(GET file FILENAME name)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT ${bytes})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

mpitop_module(store wire PkgConfig::zstd PkgConfig::xxhash)

pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw libelf)
mpitop_module(collect store PkgConfig::zmq PkgConfig::dw ${CMAKE_DL_LIBS} m)

mpitop_module(query store m)

mpitop_module(diagnose query m)

pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson>=2.10)
mpitop_module(formats diagnose PkgConfig::jansson PkgConfig::xxhash)
mpitop_embed(formats formats/html.css)

pkg_check_modules(otf2 IMPORTED_TARGET otf2>=3.0)
if(otf2_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS formats/otf2/*.c)
  target_sources(formats PRIVATE ${sources})
  target_link_libraries(formats PRIVATE PkgConfig::otf2)
  target_compile_definitions(formats PUBLIC MPITOP_OTF2)
endif()

pkg_check_modules(ncurses REQUIRED IMPORTED_TARGET ncursesw)
pkg_check_modules(inih REQUIRED IMPORTED_TARGET inih)
mpitop_module(ui formats collect)
target_link_libraries(ui PRIVATE PkgConfig::ncurses PkgConfig::inih)
mpitop_embed(ui ../themes/dark.ini)
file(GLOB themes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/themes/*.ini)
foreach(theme IN LISTS themes)
  cmake_path(GET theme FILENAME name)
  configure_file(${theme} ${MPITOP_SHARE}/themes/${name} COPYONLY)
endforeach()
install(FILES ${themes} DESTINATION share/mpitop/themes)

mpitop_module(tools collect formats)
cmake_path(GET MPITOP_mpich_mpicc PARENT_PATH folder)
target_compile_definitions(tools PRIVATE MPITOP_MPICH_FOLDER="${folder}")

mpitop_module(course tools ui)

file(GLOB commands CONFIGURE_DEPENDS cli/*.c)
add_executable(mpitop ${commands})
target_link_libraries(mpitop PRIVATE course ui formats collect)
target_compile_definitions(mpitop PRIVATE MPITOP_MPIEXEC="${MPITOP_mpich_mpiexec}")
set_target_properties(mpitop PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MPITOP_BIN})
install(TARGETS mpitop)
