#include <symshape/formats/onnx/vocabulary.hpp>
#include <symshape/formats/onnx/writer.hpp>

#include "session.hpp"

namespace symshape::cli {

const OpTable& onnx_ops();

namespace {

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

bool is_same_file(const std::string& a, const std::string& b) {
  struct stat first {};
  struct stat second {};
  return ::stat(a.c_str(), &first) == 0 && ::stat(b.c_str(), &second) == 0 && first.st_size == second.st_size;
}

class OnnxFrontEnd final : public FrontEnd {
 public:
  OnnxFrontEnd(detail::SharedBytes file, const std::string& path) : model_(std::move(file), path) {}

  Graph& graph() override { return model_.graph(); }
  [[nodiscard]] const OpTable& op_table() const override { return onnx_ops(); }
  [[nodiscard]] Vocabulary vocabulary() const override { return onnx::vocabulary(); }

  [[nodiscard]] std::vector<std::string> save(const Inference& inference, const std::string& path) const override {
    std::vector<std::string> missing;
    for (const std::string& file : onnx::external_files(model_)) {
      if (!is_same_file(folder_of(model_.path()) + file, folder_of(path) + file)) missing.push_back(file);
    }
    onnx::save_annotated(model_, inference, path);
    if (missing.empty()) return {};
    const std::string others = missing.size() > 1 ? " and " + std::to_string(missing.size() - 1) + " more files" : "";
    return {"the external weights in " + detail::quoted(missing[0]) + others +
            " will not be found from the folder of " + path + "; copy them there"};
  }

 private:
  onnx::Model model_;
};

}  // namespace

std::unique_ptr<FrontEnd> read_onnx(detail::SharedBytes file, const std::string& path) {
  return std::make_unique<OnnxFrontEnd>(std::move(file), path);
}

}  // namespace symshape::cli
