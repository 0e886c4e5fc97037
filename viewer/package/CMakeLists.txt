# What an installation has besides the programs, and the packages that hold it all.
include(CMakePackageConfigHelpers)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT mpitop.1.gz DEPENDS mpitop VERBATIM
                     COMMAND mpitop manual > mpitop.1
                     COMMAND gzip -9nf mpitop.1)
  add_custom_target(manual ALL DEPENDS mpitop.1.gz)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/mpitop.1.gz DESTINATION share/man/man1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/mpitop.1.gz DESTINATION share/man/man1
          RENAME mpitop-work.1.gz)
endif()
install(FILES mpitop.bash DESTINATION share/bash-completion/completions RENAME mpitop)
install(FILES mpitop.zsh DESTINATION share/zsh/vendor-completions RENAME _mpitop)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/mpitop)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
        DESTINATION share/doc/mpitop OPTIONAL)

# For programs that include mpitop.h. Both find the header relative to themselves.
configure_file(mpitop.pc.in mpitop.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/mpitop.pc DESTINATION share/pkgconfig)
add_library(header INTERFACE)
target_include_directories(header INTERFACE $<INSTALL_INTERFACE:include>)
set_target_properties(header PROPERTIES EXPORT_NAME mpitop)
install(TARGETS header EXPORT mpitop)
install(EXPORT mpitop NAMESPACE mpitop:: FILE mpitop-config.cmake DESTINATION share/cmake/mpitop)
write_basic_package_version_file(mpitop-config-version.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/mpitop-config-version.cmake
        DESTINATION share/cmake/mpitop)

# Only the tarball has the folder "bundled". Unlike a RUNPATH, an RPATH also serves the libraries
# that those need.
list(TRANSFORM MPITOP_MPIS PREPEND mpitop- OUTPUT_VARIABLE agents)
set_target_properties(mpitop PROPERTIES INSTALL_RPATH $ORIGIN/../lib/mpitop/bundled)
set_target_properties(mpitop-unwatched ${agents} PROPERTIES INSTALL_RPATH $ORIGIN/bundled)
set_property(TARGET mpitop mpitop-unwatched ${agents} APPEND
             PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)
# An MPICH outside the system's folders is still found once mpitop-work is installed.
set_target_properties(mpitop-work PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# Whoever builds a package maintains it.
execute_process(COMMAND git config user.name WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                OUTPUT_VARIABLE name OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
execute_process(COMMAND git config user.email WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                OUTPUT_VARIABLE address OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT name OR NOT address)
  execute_process(COMMAND id -un OUTPUT_VARIABLE name OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(address ${name}@localhost)
endif()
if(NOT CPACK_PACKAGE_CONTACT)
  set(CPACK_PACKAGE_CONTACT "${name} <${address}>")
endif()

find_program(MPITOP_SHLIBDEPS dpkg-shlibdeps)
set(CPACK_GENERATOR TGZ)
if(MPITOP_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME mpitop-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake)
set(CPACK_PACKAGE_DESCRIPTION
    "Shows where an unmodified MPI program's time goes, who makes whom wait and
why it hangs, live in the terminal, and leaves a recording to replay, report
and export. It comes with a course of labs on parallel performance.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The demo needs MPICH's launcher, and the labs are built when they are run.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "mpich, libmpich-dev, gcc")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, make, openmpi-bin")
include(CPack)
