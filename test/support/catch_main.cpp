// Catch2 2.13 has no library with a main function.
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
