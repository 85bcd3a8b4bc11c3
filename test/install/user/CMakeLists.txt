# Someone else's project. The test copies it out of the checkout, with a kernel example beside it.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

if(DEFINED SYMSHAPE_URL)
  include(FetchContent)
  FetchContent_Declare(symshape GIT_REPOSITORY ${SYMSHAPE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(symshape)
else()
  find_package(symshape 1 REQUIRED COMPONENTS ${PARTS})
endif()

add_executable(kernel first_kernel.cpp)
target_link_libraries(kernel PRIVATE symshape::symshape)
foreach(part IN LISTS PARTS)
  target_link_libraries(kernel PRIVATE symshape::${part})
endforeach()
