# test/fuzz/run builds the real one. This is here to be linted.
if(TARGET symshape::onnx AND TARGET symshape::paddle)
  add_library(fuzzer OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE symshape::onnx symshape::paddle symshape::saved)
endif()
