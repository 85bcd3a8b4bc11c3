#include <map>

#include "formats/onnx/one_op.hpp"
#include "support/generated_list.hpp"

namespace symshape::test {

TEST_CASE("the docs list the operators of the table", "[onnx]") {
  std::map<std::string, std::vector<std::string>> domains;
  for (const auto& [name, function] : onnx::op_table().entries()) {
    const std::size_t dot = name.rfind('.');
    domains[dot == std::string::npos ? "ai.onnx" : name.substr(0, dot)].push_back(name.substr(dot + 1));
  }
  std::string text;
  for (const auto& [domain, names] : domains) text += list_section(domain, names);
  check_generated_list("onnx-ops.md", text);
}

}  // namespace symshape::test
