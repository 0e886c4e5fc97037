# Tests are found by their names; docs/architecture.md says how to add one.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)

# Sets `result` to the words after "<label>:" in a comment at the start of a line of a file.
function(mpitop_read_tag result file label)
  file(STRINGS ${file} line REGEX "^(#|/\\*| \\*) ${label}: " LIMIT_COUNT 1)
  string(REGEX REPLACE "^.* ${label}: | \\*/$" "" line "${line}")
  separate_arguments(line)
  set(${result} ${line} PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()

# Builds each C file that matches `pattern` into a program of its name, linked with the targets in
# its "links:" comment, and sets `result` to the programs.
function(mpitop_programs result pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    mpitop_read_tag(links ${source} links)
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${name} PRIVATE ${links} m)
    list(APPEND names ${name})
  endforeach()
  set(${result} ${names} PARENT_SCOPE)
endfunction()

mpitop_module(simulate store m)

mpitop_programs(unit_tests unit/test_*.c)
foreach(name IN LISTS unit_tests)
  target_link_libraries(${name} PRIVATE PkgConfig::cmocka)
  target_compile_definitions(${name} PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
  add_test(NAME unit/${name} COMMAND ${name})
  set_tests_properties(unit/${name} PROPERTIES LABELS "asan;tsan" TIMEOUT 120)
endforeach()

mpitop_programs(benchmarks bench/*.c)
mpitop_programs(checkers kernels/check_*.c)

# Only the fuzz preset builds these; the others know them for the linters.
mpitop_programs(fuzzers fuzz/fuzz_*.c)
mpitop_programs(seeders fuzz/write-*.c)
set_property(TARGET ${fuzzers} APPEND PROPERTY LINK_OPTIONS -fsanitize=fuzzer)
set_target_properties(${fuzzers} ${seeders} PROPERTIES EXCLUDE_FROM_ALL ON)
add_custom_target(fuzzers DEPENDS ${fuzzers} ${seeders})
mpitop_programs(fixtures screens/*.c)

# The MPI programs that tests watch, once for each MPI: tests/<mpi>/<name> in the build tree.
file(GLOB sources CONFIGURE_DEPENDS mpi/programs/*.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  mpitop_read_tag(links ${source} links)
  foreach(mpi IN LISTS MPITOP_MPIS)
    add_executable(${name}-${mpi} ${source})
    target_link_libraries(${name}-${mpi} PRIVATE MPI::${mpi} regions Threads::Threads m ${links})
    if(mpi STREQUAL mpich)
      target_link_libraries(${name}-${mpi} PRIVATE yield)
    endif()
    set_target_properties(${name}-${mpi} PROPERTIES OUTPUT_NAME ${name}
                          RUNTIME_OUTPUT_DIRECTORY ${mpi})
  endforeach()
endforeach()

# Drivers. Their "labels:" comment names the sanitizers to run them under too, and says `alone`
# where they compare measured times and so need the cores to themselves.
file(GLOB drivers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(driver IN LISTS drivers)
  string(REGEX REPLACE "\\.py$" "" name ${driver})
  mpitop_read_tag(labels ${CMAKE_CURRENT_SOURCE_DIR}/${driver} labels)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B run_driver.py ${driver}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" TIMEOUT 300 SKIP_RETURN_CODE 77
                       ENVIRONMENT MPITOP_BUILD=${PROJECT_BINARY_DIR})
  if(alone IN_LIST labels)
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
  endif()
endforeach()

# Tests and benchmarks compile these themselves; the target only tells the linters how.
file(GLOB sources CONFIGURE_DEPENDS mpi/guests/*.c bench/calls/*.c)
add_library(guests OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(guests PRIVATE MPI::mpich regions)
