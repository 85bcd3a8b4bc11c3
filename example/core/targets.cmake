# Not part of the library, which stays headers only: it spares this project's own programs most of their compiling.
add_library(symshape_core STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/core.cpp)
target_link_libraries(symshape_core PUBLIC symshape::symshape)
target_compile_definitions(symshape_core PUBLIC SYMSHAPE_SHARED_CORE)
# -O3 takes far longer to compile, and infers no faster.
target_compile_options(symshape_core PRIVATE $<$<CONFIG:Release>:-O2>)
