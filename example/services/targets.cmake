# These spend far longer compiling than running.
function(symshape_add_service_example name)
  add_executable(${name} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE symshape_core ${ARGN})
  target_compile_options(${name} PRIVATE -O0)
endfunction()

symshape_add_service_example(lower_group)
symshape_add_service_example(compiler_services)
add_test(NAME example_compiler_services COMMAND compiler_services)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND OR NOT MPIEXEC_EXECUTABLE)
  symshape_left_out("the MPI example" "MPI (libopenmpi-dev and openmpi-bin)")
  return()
endif()
symshape_add_service_example(tensor_parallel_mlp MPI::MPI_CXX)
add_test(NAME example_tensor_parallel_mlp
  COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS} $<TARGET_FILE:tensor_parallel_mlp>)
# For Open MPI 4 and 5: more ranks than cores, inside a container, over shared memory alone. MPICH needs none of this.
set(open_mpi_settings
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_btl=^tcp,openib,ofi OMPI_MCA_pml=ob1 OMPI_MCA_btl_vader_single_copy_mechanism=none
  ASAN_OPTIONS=detect_leaks=0)
set_tests_properties(example_tensor_parallel_mlp PROPERTIES TIMEOUT 120 ENVIRONMENT "${open_mpi_settings}")
