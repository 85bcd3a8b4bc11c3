// The domain ai.onnx.ml, of classical models, and the optimisers of the training preview.
#pragma once

#include <symshape/formats/onnx/ops/common.hpp>

namespace symshape::onnx::detail {

/// The number of samples in `[samples, features]`. A vector is one sample.
inline Dim sample_count(OpCall& call) {
  if (!call.input(0).has_rank()) return call.context().fresh_size();
  return call.shape(0).rank() < 2 ? Dim(1) : call.shape(0)[0];
}

inline bool has_text_labels(const OpCall& call) { return !call.texts_attribute("classlabels_strings").empty(); }

inline std::size_t label_count(const OpCall& call) {
  return call.texts_attribute("classlabels_strings").size() + call.ints_attribute("classlabels_ints").size() +
         call.ints_attribute("classlabels_int64s").size();
}

inline void set_labels_and_scores(OpCall& call, const Dim& scores) {
  const Dim samples = sample_count(call);
  call.set_output(0, {has_text_labels(call) ? DType::string : DType::int64, Dims{samples}});
  call.set_output(1, {DType::float32, Dims{samples, scores}});
}

inline void linear_classifier_op(OpCall& call) {
  // A single decision function for two classes is scored for both.
  const std::size_t functions = call.reals_attribute("intercepts").size();
  set_labels_and_scores(call,
                        functions == 0 || (functions == 1 && label_count(call) == 2) ? label_count(call) : functions);
}

inline void svm_classifier_op(OpCall& call) {
  const std::size_t classes = std::max<std::size_t>(label_count(call), 1);
  const bool scores_pairs = !call.ints_attribute("vectors_per_class").empty() && call.reals_attribute("prob_a").empty();
  set_labels_and_scores(call, scores_pairs ? std::max<std::size_t>(classes * (classes - 1) / 2, 2) : classes);
}

inline void tree_classifier_op(OpCall& call) { set_labels_and_scores(call, label_count(call)); }

inline void regressor_op(OpCall& call) {
  const DType dtype = call.op().ends_with("TreeEnsemble") ? call.dtype(0) : DType::float32;
  const i64 targets = call.int_attribute("n_targets", call.int_attribute("targets", 1));
  call.set_output(0, {dtype, Dims{sample_count(call), targets}});
}

inline void array_feature_extractor_op(OpCall& call) {
  inherit_dtype(call);
  const Shape& x = call.shape(0, 1);
  const Dim picked = product_of(call.shape(1).dims());
  call.set_shape(0, x.rank() == 1 ? Dims{1, picked} : with_size(x, x.rank() - 1, picked));
}

inline void cast_map_op(OpCall& call) {
  const std::string_view to = call.text_attribute("cast_to", "TO_FLOAT");
  const bool is_dense = call.text_attribute("map_form", "DENSE") == "DENSE";
  call.set_dtype(0, to == "TO_FLOAT" ? DType::float32 : to == "TO_STRING" ? DType::string : DType::int64);
  call.set_shape(0, Dims{1, is_dense ? call.context().fresh_size() : Dim(call.int_attribute("max_map", 1))});
}

/// Strings become integers, and integers strings.
inline void category_mapper_op(OpCall& call) {
  const DType other = call.dtype(0) == DType::string ? DType::int64 : DType::string;
  call.set_output(0, call.input(0).like(call.dtype(0) == DType::unknown ? DType::unknown : other));
}

inline void label_encoder_op(OpCall& call) {
  if (call.version() < 2) return category_mapper_op(call);
  DType dtype = call.has("values_strings") ? DType::string : call.has("values_floats") ? DType::float32 : DType::int64;
  if (call.has("values_tensor")) dtype = call.tensor_attribute("values_tensor").dtype();
  call.set_output(0, call.input(0).like(dtype));
}

inline void dict_vectorizer_op(OpCall& call) {
  const std::size_t words =
      call.texts_attribute("string_vocabulary").size() + call.ints_attribute("int64_vocabulary").size();
  call.set_output(0, {call.dtype(0), Dims{1, words}});
}

inline void feature_vectorizer_op(OpCall& call) {
  const auto widths = list_attribute<Dims>(call, "inputdimensions");
  call.set_output(0, {DType::float32, Dims{sample_count(call), sum_of(widths.begin(), widths.size())}});
}

inline void one_hot_encoder_op(OpCall& call) {
  call.set_dtype(0, DType::float32);
  const Shape& x = call.shape(0);
  const std::size_t categories =
      call.texts_attribute("cats_strings").size() + call.ints_attribute("cats_int64s").size();
  call.set_shape(0, spliced(x, x.rank(), x.rank(), {categories}));
}

inline void zip_map_op(OpCall& call) {
  call.set_output(0, Tensor::sequence(Tensor::map(DType::float32), sample_count(call)));
}

inline constexpr OpFamily machine_learning_ops[] = {
    {"Binarizer Imputer", like_input_op},
    {"Normalizer Scaler", retyped_op<DType::float32>},
    {"LinearRegressor SVMRegressor TreeEnsemble TreeEnsembleRegressor", regressor_op},
    {"ArrayFeatureExtractor", array_feature_extractor_op},
    {"CastMap", cast_map_op},
    {"CategoryMapper", category_mapper_op},
    {"DictVectorizer", dict_vectorizer_op},
    {"FeatureVectorizer", feature_vectorizer_op},
    {"LabelEncoder", label_encoder_op},
    {"LinearClassifier", linear_classifier_op},
    {"OneHotEncoder", one_hot_encoder_op},
    {"SVMClassifier", svm_classifier_op},
    {"TreeEnsembleClassifier", tree_classifier_op},
    {"ZipMap", zip_map_op},
};

/// After the rate and the count come the tensors, their gradients and their states. All but the gradients are updated.
inline void optimiser_op(OpCall& call) {
  constexpr std::size_t first = 2;
  if (call.input_count() <= first + call.output_count()) call.reject("it has too few inputs for its outputs");
  const std::size_t tensors = call.input_count() - first - call.output_count();
  for (std::size_t i = 0; i < call.output_count(); ++i) {
    const Tensor& old = call.input(first + i + (i < tensors ? 0 : tensors));
    call.set_output(i, old.like(old.dtype()));
  }
}

inline void gradient_op(OpCall& call) {
  for (std::size_t i = 0; i < call.output_count(); ++i) call.set_output(i, call.input(i).like(call.dtype(i)));
}

inline constexpr OpFamily training_ops[] = {{"Adagrad Adam Momentum", optimiser_op}, {"Gradient", gradient_op}};

}  // namespace symshape::onnx::detail
