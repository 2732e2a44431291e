# The package that `cpack` makes in the build folder.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Unmaintained local build" CACHE STRING "The .deb's maintainer, as Name <address>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "ensembles of simulations on CPUs and GPUs, into one HDF5 file")
set(CPACK_PACKAGE_DESCRIPTION [[
Drove runs sweeps and searches over a model with one mpirun, on CPU cores and
OpenCL devices. The results are the same bits on any number of ranks, threads
or devices, and a killed job carries on where it stopped.]])
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")
# Whatever the packager's umask is.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# dpkg-shlibdeps adds the libraries. A user's model is compiled as a job starts.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, gcc | c-compiler, libc6-dev | libc-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-h5py, python3-matplotlib")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, slurm-client, bash-completion")

set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/deb_tree.cmake)
set(CPACK_DROVE_LIBRARIES ${MPI_C_LIBRARIES} ${HDF5_C_LIBRARIES} ${HWLOC_LINK_LIBRARIES})
set(CPACK_DROVE_PROGRAM ${CMAKE_INSTALL_BINDIR}/drove)
set(CPACK_DROVE_MAN_PAGE ${CMAKE_INSTALL_MANDIR}/man1/drove.1)
include(CPack)
