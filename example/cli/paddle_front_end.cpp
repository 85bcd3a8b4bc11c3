#include <symshape/formats/paddle/vocabulary.hpp>
#include <symshape/formats/paddle/writer.hpp>

#include "session.hpp"

namespace symshape::cli {

const OpTable& paddle_ops();

namespace {

class PaddleFrontEnd final : public FrontEnd {
 public:
  PaddleFrontEnd(detail::SharedBytes file, const std::string& path) : program_(std::move(file), path) {}

  Graph& graph() override { return program_.graph(); }
  [[nodiscard]] const OpTable& op_table() const override { return paddle_ops(); }
  [[nodiscard]] Vocabulary vocabulary() const override { return paddle::vocabulary(); }

  [[nodiscard]] std::vector<std::string> save(const Inference& inference, const std::string& path) const override {
    paddle::save_annotated(program_, inference, path);
    return {};
  }

 private:
  paddle::Program program_;
};

}  // namespace

bool is_paddle_file(std::string_view bytes, std::string_view path) {
  // An ONNX file starts with its IR version.
  const std::string_view text = bytes.substr(std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size()));
  const bool is_json = text.starts_with('{') || text.starts_with("\xEF\xBB\xBF");
  return is_json || path.ends_with(".json") || path.ends_with(".pdmodel") || path.ends_with(".pdiparams");
}

std::unique_ptr<FrontEnd> read_paddle(detail::SharedBytes file, const std::string& path) {
  return std::make_unique<PaddleFrontEnd>(std::move(file), path);
}

}  // namespace symshape::cli
