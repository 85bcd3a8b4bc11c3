// An inference as a Report, and as text for a person.
#pragma once

#include <string>

#include "report.hpp"
#include "session.hpp"

namespace symshape::cli {

Report::Value report_value(std::string_view name, const Tensor& tensor);
Report make_report(const Session& session);

/// Inputs, outputs, requirements, and how much is resolved. With `all`, every value.
std::string summary(const Session& session, bool all);

}  // namespace symshape::cli
