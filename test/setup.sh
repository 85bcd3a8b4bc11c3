# Sourced from the repository's root: gets what the tests need.
source example/setup.sh

want_basics
want_header catch2 catch2 catch2
want_header dlpack/dlpack.h libdlpack-dev dlpack
want_header z3.h libz3-dev ""
want_program python3 python3 python
# These work only where they were installed, so their tests are left out for those who cannot install them.
if can_install; then
  want_program dot graphviz ""
  want_program mpirun openmpi-bin ""
  want_program mpicxx libopenmpi-dev ""
fi
get_wanted
get_python_packages numpy onnx onnxruntime
