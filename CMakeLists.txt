cmake_minimum_required(VERSION 3.21)
project(mpitop VERSION 0.2.0 DESCRIPTION "htop for MPI jobs" LANGUAGES C)

option(MPITOP_WERROR "Treat compiler warnings as errors" OFF)
set(MPITOP_SANITIZE "" CACHE STRING "asan (with UBSan), tsan or fuzz (asan with libFuzzer)")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O3 -g -DNDEBUG")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE MPITOP_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
                    -Wundef -Wvla -Wwrite-strings $<$<BOOL:${MPITOP_WERROR}>:-Werror>)

set(sanitizer_asan -fsanitize=address,undefined -fno-sanitize-recover=all)
set(sanitizer_fuzz ${sanitizer_asan} -fsanitize=fuzzer-no-link
                   -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
set(sanitizer_tsan -fsanitize=thread)
if(MPITOP_SANITIZE)
  add_compile_options(${sanitizer_${MPITOP_SANITIZE}} -O1 -fno-omit-frame-pointer)
  add_link_options(${sanitizer_${MPITOP_SANITIZE}})
endif()

# The build tree has the layout of the installed tree, so mpitop finds its parts one way in both.
set(MPITOP_BIN ${PROJECT_BINARY_DIR}/bin)
set(MPITOP_LIB ${PROJECT_BINARY_DIR}/lib/mpitop)
set(MPITOP_SHARE ${PROJECT_BINARY_DIR}/share/mpitop)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zmq REQUIRED IMPORTED_TARGET libzmq)

# Makes the C files of a folder one static library, linked with the targets that follow. It is named
# after the folder, unless AS says otherwise. Headers are included as "folder/name.h".
function(mpitop_module folder)
  cmake_parse_arguments(module "" AS "" ${ARGN})
  if(NOT module_AS)
    cmake_path(GET folder FILENAME module_AS)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(${module_AS} STATIC ${sources})
  target_include_directories(${module_AS} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${module_AS} PUBLIC ${module_UNPARSED_ARGUMENTS})
endfunction()

# Accepts a compiler wrapper only if its mpi.h defines `macro`: with several MPIs installed, the
# name mpicc says nothing.
function(mpitop_wrapper_defines result wrapper macro)
  execute_process(COMMAND ${wrapper} -E -dM -include mpi.h -x c /dev/null
                  OUTPUT_VARIABLE macros ERROR_QUIET)
  string(FIND "${macros}" "#define ${macro} " position)
  string(COMPARE NOTEQUAL ${position} -1 found)
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# Finds one MPI and appends it to MPITOP_MPIS. Defines the target MPI::<mpi>, and the programs
# MPITOP_<mpi>_mpicc (set it to choose an installation), _mpicxx, _mpifort and _mpiexec.
function(mpitop_find_mpi mpi macro)
  string(REPLACE ":" ";" folders "$ENV{PATH}:/usr/lib64/${mpi}/bin")
  foreach(folder IN LISTS folders)
    foreach(wrapper ${folder}/mpicc.${mpi} ${folder}/mpicc)
      if(NOT MPITOP_${mpi}_mpicc AND EXISTS ${wrapper})
        mpitop_wrapper_defines(found ${wrapper} ${macro})
        if(found)
          set(MPITOP_${mpi}_mpicc ${wrapper} CACHE FILEPATH "The C compiler wrapper of ${mpi}" FORCE)
        endif()
      endif()
    endforeach()
  endforeach()
  if(NOT MPITOP_${mpi}_mpicc)
    return()
  endif()

  cmake_path(GET MPITOP_${mpi}_mpicc PARENT_PATH folder)
  cmake_path(GET MPITOP_${mpi}_mpicc EXTENSION suffix)
  foreach(tool mpicxx mpifort mpiexec)
    find_program(MPITOP_${mpi}_${tool} ${tool}${suffix} PATHS ${folder} NO_DEFAULT_PATH)
  endforeach()

  execute_process(COMMAND ${MPITOP_${mpi}_mpicc} -show OUTPUT_VARIABLE command)
  string(REGEX MATCHALL " -I[^ \n]+" includes "${command}")
  string(REGEX MATCHALL " (-[Ll]|-Wl,)[^ \n]+" libraries "${command}")
  list(TRANSFORM includes REPLACE "^ -I" "")
  list(TRANSFORM libraries STRIP)
  add_library(MPI::${mpi} INTERFACE IMPORTED GLOBAL)
  target_include_directories(MPI::${mpi} INTERFACE ${includes})
  target_link_libraries(MPI::${mpi} INTERFACE ${libraries})
  message(STATUS "Found ${mpi}: ${MPITOP_${mpi}_mpicc}")
  set(MPITOP_MPIS ${MPITOP_MPIS} ${mpi} PARENT_SCOPE)
endfunction()

mpitop_find_mpi(mpich MPICH_VERSION)
mpitop_find_mpi(openmpi OPEN_MPI)
if(NOT TARGET MPI::mpich)
  message(FATAL_ERROR "MPICH was not found. Install it, or set MPITOP_mpich_mpicc to its mpicc.")
endif()

add_subdirectory(agent)
add_subdirectory(viewer)
add_subdirectory(kernels)
add_subdirectory(viewer/package package)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
