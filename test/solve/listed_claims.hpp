// The claims of claims.txt.
#pragma once

#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace symshape::test {

struct ListedClaim {
  char truth = 'T';  // T: true. F: false somewhere. R: false everywhere.
  std::vector<std::string> facts;
  std::string claim;
};

inline std::vector<ListedClaim> listed_claims() {
  std::vector<ListedClaim> claims;
  std::ifstream file(SYMSHAPE_SOURCE_DIR "/test/solve/claims.txt");
  for (std::string line; std::getline(file, line);) {
    const std::size_t arrow = line.find("=>");
    if (arrow == std::string::npos || line[0] == '#') continue;
    claims.push_back({line[0], {}, line.substr(arrow + 2)});
    std::istringstream facts(line.substr(2, arrow - 2));
    for (std::string fact; std::getline(facts, fact, ';');) claims.back().facts.push_back(fact);
  }
  return claims;
}

}  // namespace symshape::test
