symshape_add_tests(typed)
