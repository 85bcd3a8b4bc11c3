symshape_add_tests(ops)
