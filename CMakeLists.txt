cmake_minimum_required(VERSION 3.18)
project(drove VERSION 0.2.0 LANGUAGES C)
include(GNUInstallDirs)

option(DROVE_TESTS "Build the tests and benchmarks" OFF)
option(DROVE_DEVICE_CHECK_ONLY "Build only check_device, which needs nothing but OpenCL" OFF)
option(DROVE_WERROR "Treat compiler warnings as errors" OFF)
set(DROVE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(DROVE_VARIANTS "." CACHE STRING "Regular expression for the builds of models to compile beside the baseline's, such as sir_avx2")
set(DROVE_TEST_VARIANTS "." CACHE STRING "The same for the builds that only the tests use")
mark_as_advanced(DROVE_VARIANTS DROVE_TEST_VARIANTS)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Results must not depend on the compiler, so these come after, and overrule, whatever CFLAGS holds.
set(DROVE_FLAGS_exact -ffp-contract=off -fno-fast-math)
add_compile_options(${DROVE_FLAGS_exact})
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2
  "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wconversion;-Wstrict-prototypes;-Wmissing-prototypes>"
  $<$<BOOL:${DROVE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
if(DROVE_SANITIZE)
  add_compile_options(-fsanitize=${DROVE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${DROVE_SANITIZE})
endif()
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/kernels)

# For every model, built in or a user's. Neither changes a value, and without them a loop with a comparison or a square
# root is not vectorised.
set(DROVE_FLAGS_model -fno-trapping-math -fno-math-errno)
# src/model/isa.c checks for these features.
set(DROVE_FLAGS_avx2 -DDROVE_ISA_AVX2 -mavx2 -mbmi2 -mpopcnt)
set(DROVE_FLAGS_avx512 -DDROVE_ISA_AVX512 -mavx512f -mavx512bw -mbmi2 -mpopcnt)

find_package(Threads REQUIRED)
find_package(OpenCL 1.2 REQUIRED)
if(NOT DROVE_DEVICE_CHECK_ONLY)
  enable_language(CXX)
  find_package(PkgConfig REQUIRED)
  find_package(MPI 3.0 REQUIRED COMPONENTS C)
  set(HDF5_PREFER_PARALLEL ON)
  find_package(HDF5 1.10 COMPONENTS C HL)
  if(HDF5_FOUND)
    # Not HDF5_IS_PARALLEL: HDF5 2 changed both the CMake variable and the output of h5pcc that FindHDF5 reads for it.
    include(CheckSymbolExists)
    unset(DROVE_HDF5_IS_PARALLEL CACHE)
    set(CMAKE_REQUIRED_INCLUDES ${HDF5_INCLUDE_DIRS})
    check_symbol_exists(H5_HAVE_PARALLEL H5pubconf.h DROVE_HDF5_IS_PARALLEL)
    unset(CMAKE_REQUIRED_INCLUDES)
  endif()
  if(NOT HDF5_FOUND OR NOT DROVE_HDF5_IS_PARALLEL)
    set(fault "No usable HDF5 was found")
    if(HDF5_FOUND)
      set(fault "The HDF5 in ${HDF5_INCLUDE_DIRS} is serial")
    elseif(HDF5_C_COMPILER_EXECUTABLE)
      set(fault "The HDF5 of ${HDF5_C_COMPILER_EXECUTABLE} cannot be used")
    endif()
    message(FATAL_ERROR "${fault}. Drove needs a parallel HDF5, 1.10 or later, built with the same MPI.\n"
      "  On Debian or Ubuntu: apt install libhdf5-openmpi-dev\n"
      "  On a cluster:        load its parallel HDF5 module, or give -DHDF5_ROOT=FOLDER\n"
      "  With conda:          install 'hdf5=*=mpi_openmpi*', or deactivate an environment that has a serial one\n"
      "Then delete ${PROJECT_BINARY_DIR}/CMakeCache.txt and configure again. docs/how-to/installing.md has more.")
  endif()
  find_package(tomlplusplus REQUIRED)
  find_package(ICU REQUIRED COMPONENTS i18n uc)
  find_path(BOOST_SOBOL_INCLUDE_DIR boost/random/sobol.hpp HINTS ENV BOOST_ROOT ENV CPATH PATH_SUFFIXES include REQUIRED)
  pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.0)
  pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.11)
  pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
endif()

# Set `result` to the C files in and below some folders, so that a new one needs no line in any list.
function(drove_sources result)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
  set(${result} ${files} PARENT_SCOPE)
endfunction()

add_subdirectory(kernels)
add_subdirectory(src)
add_subdirectory(io)
add_subdirectory(jobs/slurm)
add_subdirectory(benchmarks/devices)
if(DROVE_DEVICE_CHECK_ONLY)
  return()
endif()
add_subdirectory(mpi)

add_executable(drove src/cli/main.c)
target_link_libraries(drove PRIVATE drove_cli drove_models)
include(jobs/packaging/install.cmake)
include(jobs/packaging/deb.cmake)

if(DROVE_TESTS)
  enable_testing()
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
