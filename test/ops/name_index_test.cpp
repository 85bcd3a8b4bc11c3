#include <string>
#include <utility>
#include <vector>

#include <symshape/ops/call/op_table.hpp>

#include "support/catch.hpp"

namespace symshape::test {
namespace {

TEST_CASE("names of any length are told apart by any one letter", "[ops]") {
  std::vector<std::string> names;
  for (std::size_t length = 0; length <= 50; ++length) {
    const std::string plain(length, 'a');
    names.push_back(plain);
    for (std::size_t at = 0; at < length; ++at) {
      names.emplace_back(plain)[at] = '\xE9';
      REQUIRE_FALSE(detail::is_same_name(names.back(), plain));
    }
  }
  const auto name_of = [&names](std::uint32_t number) { return std::string_view(names[number]); };
  detail::NameIndex index;
  for (std::uint32_t i = 0; i < names.size(); ++i) REQUIRE(index.insert(names[i], i, name_of) == i);
  for (std::uint32_t i = 0; i < names.size(); ++i) REQUIRE(index.find(std::string(names[i]), name_of) == i);
  CHECK(index.find("b", name_of) == detail::NameIndex::missing);
}

TEST_CASE("a table finds its own ops after a copy and after a move", "[ops]") {
  const OpFunction nothing = [](OpCall&) {};
  OpTable first;
  first.add("a", nothing);
  OpTable copy = first;
  copy.add("b", nothing);
  CHECK(first.find("b") == nullptr);
  CHECK(copy.find("a") == &copy.entries().at("a"));
  first = std::exchange(copy, {});
  copy.add("c", nothing);
  CHECK(first.find("b") == &first.entries().at("b"));
  CHECK((copy.find("a") == nullptr && copy.find("c") != nullptr));
}

}  // namespace
}  // namespace symshape::test
