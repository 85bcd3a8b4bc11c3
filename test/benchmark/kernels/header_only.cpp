#include <symshape/symshape.hpp>
