#include <nlohmann/json.hpp>

#include "report.hpp"

namespace symshape::cli {
namespace {

using Json = nlohmann::ordered_json;

Json size_json(const Report::Size& size) {
  if (const auto* number = std::get_if<std::int64_t>(&size)) return *number;
  if (const auto* text = std::get_if<std::string>(&size)) return *text;
  return nullptr;
}

Json value_json(const Report::Value& value) {
  Json shape;
  if (value.shape) {
    shape = Json::array();
    for (const Report::Size& size : *value.shape) shape.push_back(size_json(size));
  }
  Json json;
  json["dtype"] = value.dtype.empty() ? Json() : Json(value.dtype);
  json["shape"] = nullptr;
  if (value.sequence_length) json["length"] = size_json(*value.sequence_length);
  json[value.sequence_length ? "item_shape" : "shape"] = std::move(shape);
  if (value.is_optional) json["optional"] = true;
  return json;
}

Json values_json(const std::vector<Report::Value>& values) {
  // Appending to the underlying vector skips the search for the key, which would make this quadratic.
  Json::object_t object;
  object.reserve(values.size());
  for (const Report::Value& value : values) object.emplace_back(value.name, value_json(value));
  return object;
}

Json events_json(const std::vector<Report::Event>& events) {
  Json json = Json::array();
  for (const Report::Event& event : events) json.push_back({{"node", event.node}, {"why", event.why}});
  return json;
}

}  // namespace

std::string to_json(const Report& report) {
  Json json;
  json["version"] = 1;
  json["values"] = nullptr;
  json["inputs"] = report.inputs;
  json["outputs"] = report.outputs;
  json["constraints"] = report.constraints;
  json["assumptions"] = report.assumptions;
  json["bounds"] = report.bounds;
  json["aliases"] = Json::object();
  for (const Report::Alias& alias : report.aliases) json["aliases"][alias.symbol] = alias.spelling;
  json["subgraphs"] = Json::array();
  for (const Report::Subgraph& subgraph : report.subgraphs) {
    json["subgraphs"].push_back(
        {{"node", subgraph.node}, {"attribute", subgraph.attribute}, {"values", values_json(subgraph.values)}});
  }
  json["unknown_ops"] = report.unknown_ops;
  json["losses"] = events_json(report.losses);
  json["contradictions"] = events_json(report.contradictions);
  json["warnings"] = report.warnings;
  if (report.read_ms) json["read_ms"] = *report.read_ms;
  if (report.infer_ms) json["infer_ms"] = *report.infer_ms;
  json["values"] = values_json(report.values);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace symshape::cli
