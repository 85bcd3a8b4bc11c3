symshape_add_tests(ir)
