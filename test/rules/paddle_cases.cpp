// Runs the recorded Paddle cases on run-time trees, and compares sizes and requirements by value.
#include <fstream>
#include <map>
#include <random>

#include <nlohmann/json.hpp>
#include <symshape/linalg.hpp>
#include <symshape/solve/parse_claim.hpp>
#include <symshape/symshape.hpp>

#include "support/catch.hpp"

namespace symshape::test {
namespace {

using Json = nlohmann::json;

Dim dim_from(const Json& dim) {
  return dim.is_string() ? parse_dim(dim.get<std::string>()) : Dim(dim.get<std::int64_t>());
}

Shape shape_from(const Json& dims) {
  Dims sizes;
  for (const Json& dim : dims) sizes.push_back(dim_from(dim));
  return sizes;
}

std::vector<std::int64_t> integers_from(const Json& list) { return list.is_array() ? list : Json::array({list}); }

Shapes hash_outputs(const Json& inputs, const Json& attrs) {
  const auto list_at = [&](std::size_t i) { return inputs[i].is_null() ? OptionalShape() : shape_from(inputs[i]); };
  const auto [out, drop_pos, x_temp_out] = symshape::apply<rules::pyramid_hash>(
      none, shape_from(inputs[0]), shape_from(inputs[1]), dim_from(attrs["num_emb"]), dim_from(attrs["space_len"]),
      dim_from(attrs["rand_len"]), dim_from(attrs["pyramid_layer"]), list_at(2), dim_from(attrs["white_list_len"]),
      list_at(3), dim_from(attrs["black_list_len"]));
  return {out, drop_pos, x_temp_out};
}

Shapes outputs_of(const std::string& op, const Json& inputs, const Json& attrs) {
  if (op == "pyramid_hash") return hash_outputs(inputs, attrs);
  const auto in = [&](std::size_t i) { return shape_from(inputs.at(i)); };
  const auto dim = [&](const char* name) { return dim_from(attrs.at(name)); };
  const auto number = [&](const char* name) { return attrs.at(name).get<std::int64_t>(); };
  const auto flag = [&](const char* name) { return attrs.value(name, false); };
  const auto axes = [&](const char* name) { return integers_from(attrs.at(name)); };
  if (op == "frame") return {frame(in(0), dim("frame_length"), dim("hop_length"), number("axis"))};
  if (op == "overlap_add") return {overlap_add(in(0), dim("hop_length"), number("axis"))};
  if (op == "stft") return {stft(in(0), in(1), dim("n_fft"), dim("hop_length"), flag("onesided"))};
  if (op == "lerp") return {symshape::lerp(in(0), in(1), in(2))};
  if (op == "as_complex") return {as_complex(in(0))};
  if (op == "as_real") return {as_real(in(0))};
  if (op == "cumsum" || op == "tril") return {flag("flatten") ? flatten(in(0)) : elementwise(in(0))};
  if (op == "argmin") return {reduce(in(0), axes("axis"), flag("keepdims"))};
  if (op == "sum" || op == "max" || op == "min" || op == "logsumexp")
    return {reduce(in(0), axes("axis"), flag("keepdim"))};
  if (op == "kthvalue") return Shapes(2, reduce(top_k(in(0), dim("k"), number("axis")), axes("axis"), flag("keepdim")));
  if (op == "topk") return Shapes(2, top_k(in(0), dim("k"), number("axis")));
  if (op == "diag_embed") return {diag_embed(in(0), dim("offset"), number("dim1"), number("dim2"))};
  if (op == "diagonal") return {diagonal(in(0), dim("offset"), number("axis1"), number("axis2"))};
  if (op == "reshape") return {reshape(in(0), axes("shape"))};
  if (op == "split") return split(in(0), axes("sections"), number("axis"));
  if (op == "split_with_num") return split_evenly(in(0), number("num"), number("axis"));
  if (op == "embedding") return {gather(in(1), in(0))};
  if (op == "kron") return {kron(in(0), in(1))};
  if (op == "matmul") return {matmul(in(0), in(1), flag("transpose_x"), flag("transpose_y"))};
  if (op == "transpose") return {transpose(in(0), axes("perm"))};
  if (op == "repeat_interleave") return {repeat_interleave(in(0), dim("repeats"), number("axis"))};
  if (op == "linspace") return {range(0, dim("num"))};
  if (op == "gaussian") return {expand(Shape{}, axes("shape"))};
  throw std::invalid_argument("no rule for " + op);
}

bool all_hold(const Vector<Claim>& claims, const Bindings& values) {
  for (const Claim& claim : claims) {
    if (detail::try_evaluate(claim, values).value == 0) return false;
  }
  return true;
}

/// The numbers in the case are likely values for its symbols, so that some draws meet its equalities.
std::vector<std::int64_t> likely_values(const Json& record) {
  std::vector<std::int64_t> values{0, 1, 1, 1, 2, 3, 4, 5, 6, 12, 20, 500, 16000};
  for (const Json& text : record.value("requires", Json::array())) {
    detail::for_each_operand(parse_claim(text.get<std::string>()), [&](const Dim& dim) {
      if (is_constant(dim)) values.insert(values.end(), 5, constant_value(dim));
    });
  }
  return values;
}

std::string fault_in(const Json& record) {
  Shapes outputs;
  std::string error = error_of([&] { return outputs = outputs_of(record["op"], record["inputs"], record["attrs"]); });
  if (record.contains("error")) return error == "no error" ? "not refused" : "none";
  if (error != "no error") return error;
  const Json& expected = record["outputs"];
  if (outputs.size() != expected.size()) return "wrong number of outputs";
  Vector<Claim> ours;
  Vector<Claim> theirs;
  for (const Requirement& requirement : requirements(outputs[0])) {
    if (requirement.origin.fault != &fault::data_dependent_size_out_of_bounds) ours.push_back(requirement.claim);
  }
  for (const Json& text : record.value("requires", Json::array()))
    theirs.push_back(parse_claim(text.get<std::string>()));
  const std::vector<std::int64_t> likely = likely_values(record);
  std::mt19937_64 random(1);
  int compared = 0;
  for (int draw = 0; draw < 20'000 && (draw < 300 || compared < 5); ++draw) {
    Bindings values;
    for (int i = 0; i < 8; ++i) values.set("S" + std::to_string(i), likely[random() % likely.size()]);
    const bool is_valid_call = all_hold(theirs, values);
    if (is_valid_call != all_hold(ours, values)) return "requirements differ at " + to_string(values);
    for (std::size_t k = 0; is_valid_call && k < outputs.size(); ++k) {
      if (outputs[k].rank() != expected[k].size()) return "wrong rank: " + to_string(outputs[k]);
      for (std::size_t axis = 0; axis < outputs[k].rank(); ++axis) {
        if (expected[k][axis] != "?" && values[outputs[k][axis]] != values[dim_from(expected[k][axis])]) {
          return to_string(outputs[k]) + " differs at " + to_string(values);
        }
      }
    }
    compared += is_valid_call ? 1 : 0;
  }
  return compared > 0 ? "none" : "no draw met the requirements";
}

TEST_CASE("the recorded Paddle cases pass", "[rules]") {
  std::ifstream file(SYMSHAPE_PADDLE_CASES);
  int count = 0;
  for (std::string line; std::getline(file, line); ++count) {
    INFO(line);
    CHECK(fault_in(Json::parse(line)) == "none");
  }
  CHECK(count >= 131);
}

}  // namespace
}  // namespace symshape::test
