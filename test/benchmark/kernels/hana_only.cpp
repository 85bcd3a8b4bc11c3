// The unit of the compile-time benchmark.
#include <boost/hana.hpp>
