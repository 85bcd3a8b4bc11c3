symshape_add_tests(infer)
