# Compiling is passing. One unit parses the headers once.
if(TARGET symshape::onnx AND TARGET symshape::paddle AND SYMSHAPE_DLPACK_INCLUDE_DIR)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
  add_library(public_names OBJECT ${sources})
  set_target_properties(public_names PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(public_names SYSTEM PRIVATE ${SYMSHAPE_DLPACK_INCLUDE_DIR})
  target_link_libraries(public_names PRIVATE symshape_test_support symshape::onnx symshape::paddle symshape::saved)
endif()
