if(TARGET symshape::paddle)
  symshape_add_tests(paddle symshape::paddle)
else()
  symshape_left_out("the tests of Paddle programs" "nlohmann-json (nlohmann-json3-dev)")
endif()

if(TARGET symshape_cli AND Python3_FOUND)
  foreach(name recorded command)
    add_test(NAME paddle_${name}
      COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/${name}_test.py $<TARGET_FILE:symshape_cli>)
  endforeach()
endif()
