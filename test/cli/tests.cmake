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

function(symshape_add_command_test name)
  add_test(NAME command_${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}_test.py $<TARGET_FILE:symshape_cli> ${ARGN})
endfunction()

symshape_add_command_test(infer ${CMAKE_CXX_COMPILER} -std=c++20 ${SYMSHAPE_WARNINGS} -Werror
  -I${PROJECT_SOURCE_DIR}/include -I${SYMSHAPE_HANA_INCLUDE_DIR})
symshape_add_command_test(control_flow)
symshape_add_command_test(services ${SYMSHAPE_CORPUS})
symshape_add_command_test(limits)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set_tests_properties(command_limits PROPERTIES ENVIRONMENT SYMSHAPE_SANITIZED=1)
endif()
