# What `cmake --install` puts under the prefix. Nothing there names the prefix, so the tree can be moved.

# The program finds the MPI and HDF5 that it was built with, even if their modules are not loaded. The build tree's has
# the same search path: one that is to be rewritten later is padded with colons, which stand for the current folder.
if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
  set_target_properties(drove PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
endif()
install(TARGETS drove)

add_custom_command(TARGET drove POST_BUILD BYPRODUCTS drove.1 COMMAND drove --man > drove.1 VERBATIM)
install(FILES ${PROJECT_BINARY_DIR}/drove.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES jobs/packaging/drove.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME drove)

# For reading and for editors: the program compiles models against the copies that it holds.
install(DIRECTORY kernels/drove kernels/common kernels/automaton kernels/phased kernels/sequential kernels/serial
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/drove FILES_MATCHING PATTERN "*.h")

# These have the paths that they have in a checkout, which the manual gives.
set(data ${CMAKE_INSTALL_DATADIR}/drove)
install(DIRECTORY jobs/examples DESTINATION ${data}/jobs
  REGEX "\\.h5(\\.[a-z]+)?$|/__pycache__$" EXCLUDE)
file(GLOB scripts CONFIGURE_DEPENDS jobs/slurm/*.sbatch)
install(PROGRAMS ${scripts} DESTINATION ${data}/jobs/slurm)
install(DIRECTORY kernels/models DESTINATION ${data}/kernels FILES_MATCHING PATTERN "*.c")

install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
