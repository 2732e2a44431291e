# All that building and running Drove needs, from conda-forge. docs/how-to/installing.md says how to use it.
name: drove
channels: [conda-forge, nodefaults]
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - make
  - pkg-config
  - openmpi=5
  - hdf5=2.*=mpi_openmpi*
  - libhwloc
  - libxml2-devel # without it, pkg-config does not find hwloc
  - ocl-icd
  - ocl-icd-system # without it, the GPU drivers in /etc/OpenCL are not seen
  - opencl-headers
  - tomlplusplus
  - icu
  - jansson
  - pcre2
  - libboost-headers
  - h5py
  - matplotlib-base
