// Needs `std::mdspan` and `std::format`, or under nvcc the toolkit's `cuda::std::mdspan`. Exits with 77 without them.
#include <symshape/interop/mdspan.hpp>
#include <symshape/io.hpp>
#include <symshape/symshape.hpp>

#if defined(__CUDACC__) || defined(__cpp_lib_mdspan)
#ifdef __CUDACC__
#include <cuda/std/mdspan>
namespace md = cuda::std;
#else
#include <mdspan>
namespace md = std;
#endif

namespace ss = symshape;
using ss::c;

int main(int argc, char** /*argv*/) {
  constexpr auto N = ss::sym<"N">;
  const auto extents = ss::to_extents<md::extents>(ss::bind<int>(ss::shape(N, c<4>), N = argc + 2));
  using Extents = md::extents<int, md::dynamic_extent, 4>;
  static_assert(std::is_same_v<decltype(extents), const Extents>);
  const auto back = ss::from_extents(extents);
  static_assert(decltype(ss::extent<1>(back))::value == 4);

  float data[12] = {};
  const md::mdspan<float, Extents> rows(data, extents);
  const md::mdspan<float, Extents, md::layout_left> columns(data, extents);
  const auto pattern = ss::of_type<float>(ss::contiguous(ss::attempt(ss::shape(N, c<4>))));
  const auto matched = ss::match(pattern, rows, ss::shape(N, ss::sym<"M">), extents);
  const auto refused = ss::match(pattern, columns);
  bool ok = back == ss::shape(3, 4) && matched && (*matched)[N] == 3 && !refused && refused.error.axis == 1;
#ifdef __cpp_lib_format
  ok = ok && std::format("{:>7}|{}", back, N / c<2>) == " [3, 4]|N//2";
#endif
  return ok ? 0 : 1;
}
#else
int main() { return 77; }
#endif
