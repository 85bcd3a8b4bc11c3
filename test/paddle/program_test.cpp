#include <symshape/paddle.hpp>

#include "support/catch.hpp"
