// An ONNX file, read into a Graph.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <symshape/graph/file.hpp>
#include <symshape/onnx/graph_reader.hpp>

namespace symshape::onnx {

/// Reading looks at no large weight, and needs no external data file.
class Model {
 public:
  /// Throws, with the path and the cause, for a file that cannot be read or is no sound ONNX model.
  static Model load(const std::string& path) { return {detail::read_file(path), path}; }
  /// From the bytes of a file.
  static Model parse(std::string bytes) { return {detail::share_bytes(std::move(bytes)), ""}; }

  Model(detail::SharedBytes file, std::string path) : path_(std::move(path)), bytes_(file.view) {
    graph_.hold(std::move(file.owner));
    try {
      check_format();
      detail::decoding([this] { detail::GraphReader(graph_, sources_).read_model(bytes_); });
    } catch (const ShapeError& error) {
      detail::raise(path_.empty() ? error.what() : path_ + ": " + error.what());
    }
  }

  [[nodiscard]] const Graph& graph() const { return graph_; }
  /// The graph keeps the file's bytes alive, so it may be moved out.
  Graph& graph() { return graph_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  /// The GraphProto that each block was read from; empty for a function's body.
  [[nodiscard]] const std::vector<std::string_view>& block_sources() const { return sources_; }

 private:
  void check_format() const {
    if (bytes_.empty()) detail::raise("the file is empty");
    if (bytes_.starts_with("version https://git-lfs")) detail::raise("not an ONNX model, but a Git LFS pointer to one");
    // Every writer puts the IR version first, which tells a damaged model from a file of another kind.
    const bool starts_well = bytes_[0] == static_cast<char>(detail::model_field::ir_version);
    try {
      if (detail::decoding([this] { return detail::field_of(bytes_, detail::model_field::graph).data(); })) return;
    } catch (const ShapeError&) {
      if (starts_well) throw;
    }
    detail::raise(starts_well ? "the file is truncated or no ONNX model: it has no graph" : "not an ONNX model");
  }

  std::string path_;
  std::string_view bytes_;
  Graph graph_;
  std::vector<std::string_view> sources_;
};

}  // namespace symshape::onnx
