if(TARGET symshape::onnx)
  symshape_add_tests(onnx symshape::onnx)
endif()
