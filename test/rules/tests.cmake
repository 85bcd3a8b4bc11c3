symshape_add_tests(rules)
