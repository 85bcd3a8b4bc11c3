if(SYMSHAPE_CORPUS AND TARGET symshape::paddle)
  symshape_add_tests(paddle_cases symshape::paddle)
  target_compile_definitions(symshape_paddle_cases_tests PRIVATE
    SYMSHAPE_PADDLE_CASES="${SYMSHAPE_CORPUS}/paddle_cases.jsonl")
endif()
