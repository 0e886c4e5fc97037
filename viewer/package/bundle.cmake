# Run by CPack. A cluster's user cannot install packages, so the tarball takes along the libraries
# that it needs. It leaves out those that every Linux has, and those that belong to the MPI.
if(NOT CPACK_GENERATOR STREQUAL TGZ)
  return()
endif()

set(prefix ${CPACK_TEMPORARY_DIRECTORY})
file(GLOB agents ${prefix}/lib/mpitop/*.so)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${prefix}/bin/mpitop MODULES ${agents}
     RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|resolv|util|gcc_s|stdc\\+\\+)\\.so"
                         "^lib(gssapi_krb5|z)\\.so")
file(MAKE_DIRECTORY ${prefix}/lib/mpitop/bundled)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(COPY_FILE ${library} ${prefix}/lib/mpitop/bundled/${name})
endforeach()
