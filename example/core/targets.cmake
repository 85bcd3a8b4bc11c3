# Not part of the library, which stays headers only. The examples and tests spend far longer compiling than running.
add_library(symshape_core STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/core.cpp)
target_link_libraries(symshape_core PUBLIC symshape::symshape)
target_compile_definitions(symshape_core PUBLIC SYMSHAPE_SHARED_CORE)
target_compile_options(symshape_core PRIVATE -O0)
