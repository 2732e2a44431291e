"""Drove's recipe for Spack 1.0 or later. docs/how-to/installing.md says how to use it."""

# Spack's modules exist only inside Spack.
# mypy: disable-error-code="import-not-found,misc"

from spack.package import depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Drove(CMakePackage):
    """Ensembles of simulations on CPUs and GPUs, into one HDF5 file."""

    # There is nothing to download: `spack develop` names the checkout.
    version("0.2.0")

    variant("plot", default=True, description="Add the Python packages that drove plot uses")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    # Only its header with the table of Sobol numbers is used.
    depends_on("boost@1.71:", type="build")

    depends_on("mpi@3:", type=("build", "link", "run"))
    depends_on("hdf5@1.10: +mpi +hl")
    depends_on("hwloc@2:")
    # Not the virtual package opencl, whose provider may be one vendor's driver. The loader finds every driver.
    depends_on("ocl-icd +headers")
    depends_on("tomlplusplus@3:")
    depends_on("icu4c")
    depends_on("jansson@2.11:")
    depends_on("pcre2")

    depends_on("python@3.10:", type="run", when="+plot")
    depends_on("py-h5py", type="run", when="+plot")
    depends_on("py-matplotlib", type="run", when="+plot")

    sanity_check_is_file = ("bin/drove",)

    def cmake_args(self) -> list[str]:
        return [
            self.define("HDF5_ROOT", self.spec["hdf5"].prefix),
            self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc),
            self.define("BOOST_SOBOL_INCLUDE_DIR", self.spec["boost"].prefix.include),
        ]
