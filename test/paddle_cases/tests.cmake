if(SYMSHAPE_CORPUS AND nlohmann_json_FOUND)
  symshape_add_tests(paddle_cases nlohmann_json::nlohmann_json)
  target_compile_definitions(symshape_paddle_cases_tests PRIVATE
    SYMSHAPE_PADDLE_CASES="${SYMSHAPE_CORPUS}/paddle_cases.jsonl")
endif()
