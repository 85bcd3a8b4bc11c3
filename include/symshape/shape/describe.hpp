// Requirements and errors in words.
#pragma once

#include <string>

#include <symshape/solve/fact.hpp>
#include <symshape/solve/print_claim.hpp>

namespace symshape {

/// The fact's claim as Python text, without its origin.
inline std::string to_string(const Fact& fact) { return to_string(fact.claim); }

namespace detail {

/// `matmul: the inner sizes differ at axis 1`.
inline std::string describe(const Origin& origin) {
  std::string text = origin.fault != nullptr ? std::string(origin.fault->op) + ": " + origin.fault->problem
                                             : "an assumption does not hold";
  if (origin.axis >= 0) (text += " at axis ") += std::to_string(origin.axis);
  return text;
}

/// The comparison whose operands an error shows: the claim itself, or its first part.
constexpr const Claim& shown_part(const Claim& claim) {
  return claim.parts.empty() ? claim : shown_part(claim.parts[0]);
}

/// `matmul: the inner sizes differ at axis 1: 768 and 512 (needs 768 == 512)`.
inline std::string describe_error(const Fact& error) {
  const Claim& shown = shown_part(error.claim);
  std::string text = describe(error.origin) + ": ";
  if (is_invalid(shown.left)) return text + describe(node_of(shown.left)->defect);
  if (is_invalid(shown.right)) return text + describe(node_of(shown.right)->defect);
  (text += to_string(shown.left) + " and ") += to_string(shown.right);
  return is_compound(shown) ? text : text + " (needs " + to_string(error.claim) + ")";
}

}  // namespace detail
}  // namespace symshape
