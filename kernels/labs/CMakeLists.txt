# The labs are installed as sources: mpitop lab builds them with the user's MPICH.
function(mpitop_lab_files folder)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${MPITOP_SHARE}/labs/${folder}/${name} COPYONLY)
  endforeach()
  install(FILES ${ARGN} DESTINATION share/mpitop/labs/${folder})
endfunction()

mpitop_lab_files(common common/course.c common/course.h ../yield.c ../../agent/mpitop.h)

file(GLOB labs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */lab.ini)
list(TRANSFORM labs REPLACE /lab.ini$ "")
foreach(lab IN LISTS labs)
  file(GLOB files CONFIGURE_DEPENDS LIST_DIRECTORIES false ${lab}/*)
  mpitop_lab_files(${lab} ${files})
endforeach()

# Tells editors and linters how the sources are compiled.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(labs OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(labs PRIVATE common)
target_link_libraries(labs PRIVATE MPI::mpich regions OpenMP::OpenMP_C)
