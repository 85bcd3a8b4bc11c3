# How the command's sources are compiled, for the program and for the Python package.
function(symshape_optimise_command target)
  # One unit compiles the library's inline code once.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # With its inlining, g++'s -O1 gives nearly the speed of -O3 in two thirds of the time.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(optimising -O1 -finline-functions -finline-small-functions -fpartial-inlining -fipa-sra -fstrict-aliasing
      -freorder-blocks-algorithm=stc -falign-functions -fipa-ra -foptimize-sibling-calls -fpeephole2 -fcaller-saves
      # Left alone, it spends its allowance for inlining on large functions, and leaves calls of the smallest.
      --param=max-inline-insns-single=30 --param=inline-unit-growth=100 --param=early-inlining-insns=10
      -Wno-maybe-uninitialized)  # At -O1 it warns falsely of std::optional.
  else()
    set(optimising -O2)
  endif()
  target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:${optimising}>")
  target_compile_definitions(${target} PRIVATE SYMSHAPE_VERSION="${PROJECT_VERSION}")
endfunction()
