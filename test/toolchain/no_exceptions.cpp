// Built with -fno-exceptions: every check has a form that reports failure in its result.
#include <array>

#include <symshape/symshape.hpp>

namespace ss = symshape;
using ss::c;

int main(int argc, char** /*argv*/) {
  constexpr auto T = ss::sym<"T">;
  constexpr auto frames = ss::attempt(ss::frame(ss::shape(T), c<400>, c<160>));
  const int few = 100 * argc;
  const auto good = ss::bind(frames, T = 160 * few);
  const auto short_signal = ss::bind(frames, T = few);
  const auto negative = ss::frame(ss::shape(ss::attempt(-few)), c<400>, c<160>);
  const auto wrong_rank = ss::match(ss::attempt(ss::shape(T)), std::array{few, few});
  const auto trees = ss::frame(ss::attempt(ss::Shape{few}), 400, 160);
  const bool as_expected = good && ss::extent<1>(*good) == 98 && !short_signal &&
                           short_signal.error.fault == &ss::fault::frame_length_exceeds_signal &&
                           negative.error.fault == &ss::fault::shape_size_is_negative &&
                           wrong_rank.error.fault == &ss::fault::match_rank_differs && !trees && trees.error.axis == 0;
  return as_expected ? 0 : 1;
}
