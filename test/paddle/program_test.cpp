#include <symshape/paddle/paddle.hpp>

#include "support/catch.hpp"
