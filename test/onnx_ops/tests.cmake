symshape_add_tests(onnx_ops)

if(NOT TARGET symshape_cli)
  return()
endif()

set(import_status 1)
if(Python3_FOUND)
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import onnx, onnxruntime"
    RESULT_VARIABLE import_status OUTPUT_QUIET ERROR_QUIET)
endif()
if(import_status EQUAL 0)
  foreach(name schemas extensions differential)
    add_test(NAME onnx_${name}
      COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/${name}_test.py $<TARGET_FILE:symshape_cli>)
  endforeach()
else()
  symshape_left_out("the tests of operators against onnxruntime" "Python's onnx and onnxruntime")
endif()

if(SYMSHAPE_CORPUS AND Python3_FOUND)
  foreach(part models pitfalls onnx_node.tar.gz)
    get_filename_component(name ${part} NAME_WE)
    add_test(NAME corpus_${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/corpus_test.py
      $<TARGET_FILE:symshape_cli> ${SYMSHAPE_CORPUS}/${part})
  endforeach()
endif()
