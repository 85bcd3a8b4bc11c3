// The expected shapes are those that NumPy, PyTorch and einops document for the same calls.
#include <functional>
#include <vector>

#include <symshape/einops.hpp>
#include <symshape/linalg.hpp>
#include <symshape/parse.hpp>
#include <symshape/symshape.hpp>

#include "support/catch.hpp"

namespace symshape::test {
namespace {

/// `"B, 2*T"`.
Shape of(const std::string& text) {
  Dims dims;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    dims.push_back(parse_dim(std::string_view(text).substr(start, end - start)));
    start = end + 1;
  }
  return dims;
}

std::string with_requirements(const Shape& shape) {
  std::string text = to_string(shape);
  for (const Requirement& requirement : requirements(shape)) text += "; " + to_string(requirement);
  return text;
}

TEST_CASE("rules give the documented shapes and requirements", "[rules]") {
  const std::vector<std::pair<Shape, std::string>> cases{
      {matmul(of("B,1,M,K"), of("H,J,N")), "[B, H, M, N]; K == J"},
      {matmul(of("K"), of("B,K,N")), "[B, N]"},
      {matmul(of("K,M"), of("N,K"), true, true), "[M, N]"},
      {elementwise(of("A,1"), of("B"), of("")), "[A, B]"},
      {elementwise(of("A"), of("B")), "[broadcast(A, B)]; A == B or A == 1 or B == 1"},
      {elementwise(of("A"), of("3")), "[3]; A == 3 or A == 1"},
      {expand(of("A,1"), 2, -1, 5), "[2, A, 5]"},
      {reshape(of("B,S,768"), 0, -1, 64), "[B, 12*S, 64]; B >= 1"},
      {reshape(of("N"), -1, 4), "[N//4, 4]; N % 4 == 0"},
      {flatten(of("B,C,H,W"), 1), "[B, C*H*W]"},
      {flatten(of("")), "[1]"},
      {transpose(of("A,B,C")), "[C, B, A]"},
      {transpose(of("A,B,C"), std::vector<int>{-1, 0, 1}), "[C, A, B]"},
      {squeeze(of("1,N,3"), 1), "[1, 3]; N == 1"},
      {squeeze(of("1,2,1")), "[2]"},
      {unsqueeze(of("N"), list(0, -1)), "[1, N, 1]"},
      {reduce(of("A,B,C"), list(0, -1), true), "[1, B, 1]"},
      {concat(list(of("P,D"), of("S,64")), 0), "[P + S, 64]; D == 64"},
      {stack(Shapes(3, of("A,B")), -1), "[A, B, 3]"},
      {split_evenly(of("B,D"), 2, 1)[1], "[B, D//2]; D % 2 == 0"},
      {tile(of("A,B"), 2, 1, 3), "[2, A, 3*B]"},
      {pad(of("H,W"), list(1, -2), list(1, 0)), "[H + 2, W - 2]; W >= 2"},
      {slice(of("N"), 0, 1, -1), "[max(N - 2, 0)]"},
      {gather(of("V,D"), of("B,S")), "[B, S, D]"},
      {top_k(of("B,N"), 5), "[B, 5]; N >= 5"},
      {conv(of("B,6,H,W"), of("8,3,3,1"), 2, list(1, 0), 1, 2), "[B, 8, (H + 1)//2, (W + 1)//2]; H + 2 >= 3; W >= 1"},
      {pool(of("1,1,2"), 3, 2, 0, 1, true), "[1, 1, 1]"},
      {diagonal(of("3,4,B"), -1), "[B, 2]"},
      {einsum("bij,bjk->bik", of("B,M,K"), of("B,K,N")), "[B, M, N]"},
      {einsum("...ji", of("B,H,M,N")), "[B, H, N, M]"},
      {einsum("ii", of("A,B")), "[]; A == B"},
      {einsum("i...,... -> ...i", of("N,A,1"), of("B")), "[A, B, N]"},
      {einsum("a,B", of("2"), of("3")), "[3, 2]"},
      {rearrange(of("B,S,D"), "b s (h d) -> b h s d", named("h", 12)), "[B, 12, S, D//12]; D % 12 == 0"},
      {rearrange(of("B,C,H,W"), "b ... -> () b (...) 1"), "[1, B, C*H*W, 1]"},
      {reduce(of("B,C,H"), "b ... (h 2) -> h b"), "[H//2, B]; H % 2 == 0"},
      {repeat(of("H,W"), "h w -> (h 2) w rgb", named("rgb", 3)), "[2*H, W, 3]"},
      {of("T - 5,A//B"), "[T - 5, A//B]; T - 5 >= 0; B != 0"}};
  for (const auto& [shape, expected] : cases) CHECK(with_requirements(shape) == expected);
}

TEST_CASE("rules refuse misuse, and name the op, the axis and both sizes", "[rules]") {
  const Shape x = of("2,3,4");
  const std::vector<std::pair<std::string, std::string>> cases{
      {error_of([&] { return matmul(x, of("5,6")); }), "matmul: the inner sizes differ at axis 2: 4 and 5"},
      {error_of([&] { return matmul(x, of("")); }), "matmul: an operand is a scalar"},
      {error_of([&] { return frame(of("100"), 400, 160); }), "longer than the signal at axis 0: 400 and 100"},
      {error_of([&] { return elementwise(x, of("2,4")); }), "do not broadcast at axis 1: 3 and 2"},
      {error_of([&] { return expand(x, 2, 3, 1); }), "neither 1 nor its target at axis 2: 4 and 1"},
      {error_of([&] { return reshape(x, 5, 5); }), "counts differ: 24 and 25"},
      {error_of([&] { return reshape(x, -1, -1); }), "more than one target is -1"},
      {error_of([&] { return reshape(of("0,3"), 0, -1); }), "beside a size of 0"},
      {error_of([&] { return reshape(x, 24, 1, 1, 0); }), "copies an axis that the input lacks"},
      {error_of([&] { return transpose(x, list(0, 0, 1)); }), "out of range or repeated"},
      {error_of([&] { return squeeze(of("N")); }), "may or may not be 1"},
      {error_of([&] { return reduce(x, INT64_MIN); }), "out of range"},
      {error_of([&] { return concat(list(x, of("2,3,5")), 0); }), "concat: the sizes differ at axis 2: 4 and 5"},
      {error_of([&] { return concat(Shapes{}, 0); }), "no operand"},
      {error_of([&] { return split_evenly(of("0"), INT64_MAX, 0); }), "past the limit"},
      {error_of([&] { return conv(x, of("8,5,3")); }), "channels differ from the weight's at axis 1: 3 and 5"},
      {error_of([&] { return conv(x, of("8,3,3"), list(1, 1)); }), "does not fit the number of spatial axes"},
      {error_of([&] { return tile(x, INT64_MAX); }), "overflows"},
      {error_of([&] {
         return flatten(Shape{INT64_MAX, 2});
       }),
       "overflows"},
      {error_of([&] {
         return Shape{2, -1};
       }),
       "use a symbol"},
      {error_of([&] { return einsum("ij,jk->iz", of("2,3"), of("3,4")); }),
       "no input has this letter (column and letter): 9 and z"},
      {error_of([&] { return einsum("i j$", of("2,3")); }), "unexpected text (column and text): 4 and $"},
      {error_of([&] { return einsum("ij", x); }), "a rank differs"},
      {error_of([&] { return einsum("ij,j", x); }), "number of operands"},
      {error_of([&] { return rearrange(x, "a (b c -> a b c"); }), "unexpected text (column and text): 8 and -"},
      {error_of([&] { return rearrange(x, "a b c"); }), "ends too early"},
      {error_of([&] { return rearrange(x, "a b a -> a b"); }), "repeated (column and axis): 5 and a"},
      {error_of([&] { return rearrange(x, "a b c -> a b"); }), "the output lacks an axis (column and axis): 5 and c"},
      {error_of([&] { return rearrange(x, "a b (c d) -> a b c d"); }), "needs a given size (column and axis): 8 and d"},
      {error_of([&] { return rearrange(x, "a b (c d) -> a b c d", named("d", 3)); }), "at axis 2: 4 and 3"},
      {error_of([&] { return repeat(x, "a b c -> a b c", named("z", 3)); }), "no axis of its own"}};
  for (const auto& [message, expected] : cases) CHECK_THAT(message, mentions(expected));
}

TEST_CASE("requirements travel through later ops, once each, and keep their origin", "[rules]") {
  const Shape frames = frame(of("B,T"), 400, 160);
  const Shape sum = elementwise(transpose(frames), transpose(frames));
  REQUIRE(requirements(sum).size() == 1);
  CHECK(requirements(sum)[0].origin.fault == &fault::frame_length_exceeds_signal);
  CHECK(requirements(sum)[0].origin.axis == 1);
  CHECK(prove(ge(Dim::symbol("T"), 300), sum) == proved);
  CHECK(extent<0>(symshape::bind(sum, Bindings{{"B", 2}, {"T", 16000}})) == 98);
  CHECK(error_of([&] {
          return symshape::bind(sum, Bindings{{"B", 2}, {"T", 100}});
        }) ==
        "frame: the frame is longer than the signal at axis 1: 400 and 100 (needs T >= 400, with B = 2, T = 100)");
  CHECK_THAT(error_of([&] { return symshape::bind(sum, Bindings{{"T", 400}}); }), mentions("B has no value"));
  CHECK_THAT(error_of([&] { return assuming(sum, le(Dim::symbol("T"), 100)); }), mentions("does not hold"));
}

TEST_CASE("data-dependent sizes are fresh and bounded", "[rules]") {
  const Shape first = nonzero(none, of("N,M"));
  CHECK(first[0] != nonzero(none, of("N,M"))[0]);
  const std::string count(symbol_name(first[0]));
  CHECK(extent<0>(symshape::bind(first, Bindings{{"N", 2}, {"M", 3}, {count, 6}})) == 6);
  CHECK_THAT(error_of([&] {
               return symshape::bind(first, Bindings{{"N", 2}, {"M", 3}, {count, 7}});
             }),
             mentions("7 and 6"));
  CHECK_THAT(error_of([&] { return nonzero(Dim::symbol("N"), of("N,M")); }), mentions("already in use"));
}

TEST_CASE("a list with -1 becomes a shape with fresh symbols, and comes back", "[rules]") {
  const Shape shape = Shape::from_sizes(std::vector<int>{-1, 3, -1});
  CHECK(shape[0] != shape[2]);
  CHECK(shape.to_sizes() == Axes{-1, 3, -1});
  CHECK_THAT(error_of([] { return Shape::from_sizes({2, -2}); }), mentions("-2 at axis 1"));
}

}  // namespace
}  // namespace symshape::test
