symshape_add_tests(expr)
