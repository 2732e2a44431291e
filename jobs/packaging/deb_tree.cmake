# CPack runs this on the installed tree, before it packs that as a .deb.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

# dpkg-shlibdeps would pass over such a library, or take the system's for it.
foreach(library IN LISTS CPACK_DROVE_LIBRARIES)
  if(IS_ABSOLUTE ${library} AND NOT library MATCHES "^(/usr)?/lib")
    message(FATAL_ERROR "A .deb can depend only on the system's packages, but this build uses ${library}. "
      "Use 'cmake --install', or build in another folder with no modules or environment loaded.")
  endif()
endforeach()

set(usr ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
file(RPATH_REMOVE FILE ${usr}/${CPACK_DROVE_PROGRAM})
execute_process(COMMAND gzip -9n ${usr}/${CPACK_DROVE_MAN_PAGE} COMMAND_ERROR_IS_FATAL ANY)
