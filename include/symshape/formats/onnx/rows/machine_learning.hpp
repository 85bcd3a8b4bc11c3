// The domain ai.onnx.ml, of classical models, and the optimisers of the training preview.
#pragma once

#include <symshape/formats/onnx/rows/common.hpp>

namespace symshape::onnx::detail {

/// The number of entries in a list that has one attribute for texts and one for integers.
inline std::size_t entries(const Reader& n, std::string_view texts, std::string_view integers) {
  return n.node.texts_attribute(texts).size() + n.node.ints_attribute(integers).size();
}

inline std::size_t labels(const Reader& n) {
  return entries(n, "classlabels_strings", "classlabels_ints") + n.node.ints_attribute("classlabels_int64s").size();
}

inline void classifier(Reader& n, std::size_t scores) {
  n.is(Classify{n.node.texts_attribute("classlabels_strings").empty() ? DType::int64 : DType::string, scores});
}

/// A single decision function for two classes is scored for both.
inline void linear_classifier(Reader& n) {
  const std::size_t functions = n.node.reals_attribute("intercepts").size();
  classifier(n, functions == 0 || (functions == 1 && labels(n) == 2) ? labels(n) : functions);
}

inline void svm_classifier(Reader& n) {
  const std::size_t classes = std::max<std::size_t>(labels(n), 1);
  const bool scores_pairs =
      !n.node.ints_attribute("vectors_per_class").empty() && n.node.reals_attribute("prob_a").empty();
  classifier(n, scores_pairs ? std::max<std::size_t>(classes * (classes - 1) / 2, 2) : classes);
}

inline void regressor(Reader& n) { n.is(PerSample{n.integer("n_targets", n.integer("targets", 1))}); }

inline void cast_map(Reader& n) {
  const std::string_view to = n.text("cast_to", "TO_FLOAT");
  n.gives(to == "TO_FLOAT" ? DType::float32 : to == "TO_STRING" ? DType::string : DType::int64);
  n.is(Decoded{{1, n.text("map_form", "DENSE") == "DENSE" ? std::nullopt : std::optional(n.integer("max_map", 1))}});
}

/// Strings become integers, and integers strings.
inline void category_mapper(Reader& n) {
  const DType from = n.node.dtype(0);
  of_first(n.gives(from == DType::unknown ? from : from == DType::string ? DType::int64 : DType::string));
}

inline void label_encoder(Reader& n) {
  if (n.node.version() < 2) return category_mapper(n);
  if (n.has("values_tensor")) return of_first(n.gives(n.node.tensor_attribute("values_tensor").dtype()));
  of_first(n.gives(n.has("values_strings") ? DType::string : n.has("values_floats") ? DType::float32 : DType::int64));
}

inline void feature_vectorizer(Reader& n) {
  const Dims widths = n.dims("inputdimensions");
  n.gives(DType::float32).is(PerSample{sum_of(widths.begin(), widths.size())});
}

// clang-format off
inline constexpr Row machine_learning_rows[] = {
    {"Binarizer", of_first},
    {"Imputer", plain<SameShape>},
    {"Normalizer Scaler", [](Reader& n) { n.gives(DType::float32).is(SameShape()); }},
    {"LinearRegressor SVMRegressor TreeEnsembleRegressor", [](Reader& n) { regressor(n.gives(DType::float32)); }},
    {"TreeEnsemble", regressor},
    {"LinearClassifier", linear_classifier},
    {"SVMClassifier", svm_classifier},
    {"TreeEnsembleClassifier", [](Reader& n) { classifier(n, labels(n)); }},
    {"ArrayFeatureExtractor", plain<PickFeatures>},
    {"CastMap", cast_map},
    {"CategoryMapper", category_mapper},
    {"LabelEncoder", label_encoder},
    {"DictVectorizer", [](Reader& n) { n.is(Summary{{1, entries(n, "string_vocabulary", "int64_vocabulary")}}); }},
    {"FeatureVectorizer", feature_vectorizer},
    {"OneHotEncoder",
     [](Reader& n) { n.gives(DType::float32).is(ToVectors{entries(n, "cats_strings", "cats_int64s")}); }},
    {"ZipMap", plain<ScoreMaps>},
};
// clang-format on

/// After the rate and the count come the tensors, their gradients and their states. All but the gradients are updated.
inline void optimiser(Reader& n) {
  constexpr std::size_t first = 2;
  const std::size_t results = n.node.output_count();
  if (n.node.input_count() <= first + results) n.node.reject("it has too few inputs for its outputs");
  const std::size_t tensors = n.node.input_count() - first - results;
  std::vector<std::size_t> updated;
  for (std::size_t i = 0; i < results; ++i) updated.push_back(first + i + (i < tensors ? 0 : tensors));
  n.operands(std::move(updated)).is(Update());
}

inline constexpr Row training_rows[] = {{"Adagrad Adam Momentum", optimiser}, {"Gradient", plain<Update>}};

}  // namespace symshape::onnx::detail
