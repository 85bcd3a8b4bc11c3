symshape_add_tests(tensor)
