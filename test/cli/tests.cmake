if(NOT TARGET symshape_cli)
  return()
endif()
if(Python3_FOUND)
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import onnx, onnxruntime"
    RESULT_VARIABLE onnxruntime_is_missing OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT Python3_FOUND OR onnxruntime_is_missing)
  symshape_left_out("the tests of the command and of control flow" "Python's onnx and onnxruntime")
  return()
endif()

add_test(NAME command
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_LIST_DIR}/command_test.py $<TARGET_FILE:symshape_cli>
    ${PROJECT_SOURCE_DIR}/example/models ${CMAKE_CXX_COMPILER} -std=c++20 ${SYMSHAPE_WARNINGS} -Werror
    -I${PROJECT_SOURCE_DIR}/include -I${SYMSHAPE_HANA_INCLUDE_DIR})
add_test(NAME control_flow
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_LIST_DIR}/control_flow_test.py $<TARGET_FILE:symshape_cli>)
