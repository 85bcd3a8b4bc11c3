// The member functions of Inference that walk the graph and gather what it needs.
#pragma once

#include <symshape/infer/control/either.hpp>
#include <symshape/infer/inference.hpp>

// NOLINTBEGIN(misc-definitions-in-headers): they are inline, except in the one unit that is the shared core.
namespace symshape {

SYMSHAPE_CORE Vector<Requirement> Inference::constraints() const {
  Vector<Requirement> needs;
  const auto add = [&](const Requirement& requirement) {
    if (requirement.origin.fault == &fault::data_dependent_size_out_of_bounds) return;
    if (symbols_.covers(requirement.claim)) needs.push_back(requirement);
  };
  for (const Requirement& requirement : findings_.context.requirements()) add(requirement);
  for (const Requirement& requirement : findings_.guarded_requirements) add(requirement);
  if (needs.empty()) return {};
  Facts given = given_by_options();
  for (const Fact& fact : findings_.assumptions) {
    if (fact.origin.fault == &detail::wildcard_has_no_zero_beside_it && symbols_.covers(fact.claim))
      given.add(detail::Restater(given).restate(fact.claim));
  }
  return minimal_requirements(needs, given);
}

SYMSHAPE_CORE Vector<Fact> Inference::assumptions() const {
  Vector<Fact> assumed;
  for (const Fact& fact : findings_.assumptions) assumed.push_back(fact);
  if (assumed.empty()) return {};
  return minimal_requirements(assumed, given_by_options());
}

SYMSHAPE_CORE Facts Inference::given_by_options() const {
  Facts given;
  for (const Claim& fact : given_) detail::shared_solver().learn(given, fact, {});
  return given;
}

SYMSHAPE_CORE void Inference::catch_up() {
  std::size_t position = tensors_.size();
  tensors_.resize(graph_->value_count());
  for (; position < tensors_.size(); ++position) {
    const Literal constant = graph_->constant(static_cast<ValueIndex>(position));
    if (constant.empty()) continue;
    tensors_[position] = constant.decode();
    Tensor& tensor = tensors_[position];
    if (!tensor.has_elements()) tensor.set_is_data(true);
    if (detail::is_unread(tensor)) unread_[static_cast<ValueIndex>(position)] = static_cast<ValueIndex>(position);
  }
  if (functions_.empty()) functions_.reserve(graph_->ops().size());
  while (functions_.size() < graph_->ops().size()) {
    const OpFunction* const function = table_->find(graph_->ops()[functions_.size()].name);
    functions_.push_back({function != nullptr ? *function : nullptr, function == nullptr});
  }
}

// A later need or assumption can shorten an earlier size: `min(seq, 512)` is `seq` once `seq <= 512` is required.
SYMSHAPE_CORE void Inference::simplify_results() {
  if (context().requirements().empty() && findings_.assumptions.empty()) return;
  const auto shortened = [this](const Dim& dim) {
    Dim simple = context().simplify(dim);
    const bool is_shorter = is_constant(simple) || detail::tree_size_of(simple) < detail::node_of(dim)->tree_size;
    return is_shorter && is_valid(simple) && (symbols_.covers(simple) || !symbols_.covers(dim)) ? simple : dim;
  };
  detail::Table answers;
  const Shape* unchanged = nullptr;  // Neighbours often share a shape.
  for (std::uint32_t i = 0; i < tensors_.size(); ++i) {
    if (graph_->producer(ValueIndex{i}) == NodeIndex::none) continue;
    Tensor& tensor = tensors_[i];
    if (tensor.either() != nullptr) tensor = detail::decided(context(), tensor);
    const Shape& shape = tensor.shape();
    if (&shape == unchanged) continue;
    Dims dims;
    for (const Dim& dim : shape) {
      if (detail::node_of(dim) == nullptr || detail::node_of(dim)->depth == 1) continue;
      const detail::Table::Entry* answer = answers.find(detail::node_of(dim), detail::scale_of(dim));
      if (answer == nullptr) {
        detail::Table::Entry& added = answers.update(dim);
        added.value = shortened(dim);
        answer = &added;
      }
      if (detail::node_of(answer->value) == detail::node_of(answer->key)) continue;
      if (dims.empty()) dims = shape.dims();
      dims[static_cast<std::size_t>(&dim - shape.begin())] = answer->value;
    }
    if (dims.empty()) {
      unchanged = &shape;
      continue;
    }
    const bool is_data = tensor.is_data();
    tensor = tensor.reshaped(std::move(dims)).with_presence(tensor.presence());
    tensor.set_is_data(is_data);
  }
}

SYMSHAPE_CORE void Inference::run_block(BlockIndex block) {
  if (depth_ == 0) catch_up();
  for (NodeIndex node = graph_->block(block).first; node != NodeIndex::none; node = graph_->next(node)) {
    infer_node(node);
  }
}

SYMSHAPE_CORE std::vector<Tensor> Inference::run_block(BlockIndex block, std::span<const Tensor> inputs) {
  // Nested loops and calls multiply the work, so a small file could otherwise take for ever.
  constexpr std::size_t most_visits_per_node = 50;
  constexpr std::size_t free_visits = 2'000'000;
  if (depth_ > max_block_depth) {
    detail::raise("blocks and calls nest past the limit of " + std::to_string(max_block_depth) + " levels");
  }
  if (visits_ > most_visits_per_node * graph_->node_count() + free_visits) {
    detail::raise("loops and calls pass the limit of 2 million inferred nodes");
  }
  const Block& body = graph_->block(block);
  for (std::size_t i = 0; i < body.inputs.size(); ++i) {
    tensors_[position_of(body.inputs[i])] = i < inputs.size() ? inputs[i] : Tensor().with_presence(Presence::absent);
  }
  const NodeIndex caller = frames_[depth_ - 1]->node;
  run_block(block);
  context().set_node(static_cast<std::int32_t>(caller));
  std::vector<Tensor> outputs;
  outputs.reserve(body.outputs.size());
  Vector<Fact> claims;
  for (const ValueIndex output : body.outputs) {
    outputs.push_back((*this)[output]);
    deferred_.collect(output, claims);
  }
  detail::DeferredAssumptions::assume(findings_, claims);
  return outputs;
}

SYMSHAPE_CORE void Inference::infer_node(NodeIndex node) {
  ++visits_;
  if (frames_.size() == depth_) frames_.push_back(std::make_unique<Frame>());
  Frame& frame = *frames_[depth_];
  frame.node = node;
  const std::span<const ValueIndex> inputs = graph_->inputs(node);
  const std::span<const ValueIndex> outputs = graph_->outputs(node);
  if (frame.inputs.size() < inputs.size()) frame.inputs.resize(inputs.size());
  if (frame.outputs.size() < outputs.size()) frame.outputs.resize(outputs.size());
  const std::span<Tensor> results(frame.outputs.begin(), outputs.size());
  const detail::Either* either = nullptr;
  Tensor** slot = frame.inputs.begin();
  for (const ValueIndex input : inputs) {
    Tensor* tensor = nullptr;
    if (input != ValueIndex::none) {
      tensor = &tensors_[position_of(input)];
      if (tensor->either() != nullptr && either == nullptr) either = tensor->either();
      // An argument that a function's caller left out.
      if (tensor->presence() == Presence::absent && tensor->dtype() == DType::unknown &&
          graph_->producer(input) == NodeIndex::none && depth_ > 0) {
        tensor = nullptr;
      }
    }
    *slot++ = tensor;
  }
  for (Tensor& result : results) result = Tensor();
  const std::span<const Attribute> attributes =
      depth_ > 0 ? resolve_references(graph_->attributes(node), frame) : graph_->attributes(node);
  OpCall call(findings_, {graph_->op(node), {frame.inputs.begin(), inputs.size()}, attributes, results, node, this});
  const Resolved& resolved = functions_[graph_->op_number(node)];
  Vector<Fact> claims;
  if (!deferred_.empty()) {
    for (const ValueIndex input : inputs) deferred_.collect(input, claims);
  }
  const std::size_t needs = context().requirements().size();
  const std::size_t losses = findings_.losses.size();
  findings_.only_computes = false;
  findings_.deferred = may_defer_ && depth_ == 0 ? &claims : nullptr;
  ++depth_;
  if (resolved.is_unknown) {
    detail::run_op([this](OpCall& unknown_call) { infer_unknown(unknown_call); }, call);
  } else if (either != nullptr) {
    detail::run_op([&](OpCall& whole) { detail::infer_both_ways(resolved.function, whole, either->condition); }, call);
  } else {
    detail::run_op(resolved.function, call);
  }
  --depth_;
  const bool states_unread = inputs.empty() && outputs.size() == 1 && detail::is_unread(results[0]);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] != ValueIndex::none) tensors_[position_of(outputs[i])] = std::move(results[i]);
  }
  if (!claims.empty()) pass_on_deferred(node, claims, context().requirements().size() != needs);
  findings_.deferred = nullptr;
  if (!unread_.empty() || states_unread) trace_unread(node, losses);
}

SYMSHAPE_CORE void Inference::pass_on_deferred(NodeIndex node, Vector<Fact>& claims, bool added_needs) {
  if (!findings_.only_computes || findings_.deferred == nullptr || added_needs) {
    return detail::DeferredAssumptions::assume(findings_, claims);
  }
  for (const ValueIndex output : graph_->outputs(node)) {
    if (output == ValueIndex::none) continue;
    const Tensor& tensor = (*this)[output];
    if (tensor.has_elements() || tensor.progression() != nullptr || tensor.extremes() != nullptr)
      deferred_.attach(output, claims);
  }
}

SYMSHAPE_CORE void Inference::trace_unread(NodeIndex node, std::size_t earlier_losses) {
  ValueIndex source = ValueIndex::none;
  for (const ValueIndex input : graph_->inputs(node)) {
    if (input == ValueIndex::none || (*this)[input].is_data()) continue;
    if (const auto found = unread_.find(input); found != unread_.end()) source = found->second;
  }
  for (const ValueIndex output : graph_->outputs(node)) {
    if (output == ValueIndex::none) continue;
    const Tensor& tensor = (*this)[output];
    if (graph_->inputs(node).empty() && detail::is_unread(tensor)) unread_[output] = output;
    if (source != ValueIndex::none && !tensor.is_data() && !tensor.knows_every_element()) unread_[output] = source;
  }
  for (std::size_t i = earlier_losses; source != ValueIndex::none && i < findings_.losses.size(); ++i) {
    Loss& loss = findings_.losses[i];
    if (loss.node != node || loss.depends_on_data) continue;
    loss.why += ": the data of the constant " + detail::quoted(graph_->name(source)) + " could not be read";
  }
}

SYMSHAPE_CORE std::span<const Attribute> Inference::resolve_references(std::span<const Attribute> attributes,
                                                                       Frame& frame) const {
  frame.attributes.clear();
  for (const Attribute& attribute : attributes) {
    const auto* reference = std::get_if<AttributeReference>(&attribute.value);
    const Attribute* source = reference != nullptr ? detail::find_attribute(arguments_, reference->name) : &attribute;
    if (source != nullptr) frame.attributes.push_back({attribute.name, source->value});
  }
  return frame.attributes;
}

SYMSHAPE_CORE void Inference::call_function(OpCall& call, const Function& function) {
  std::vector<Tensor> inputs;
  for (std::size_t i = 0; i < call.input_count(); ++i) {
    inputs.push_back(call.has_input(i) ? call.input(i) : Tensor().with_presence(Presence::absent));
  }
  // The first of two attributes with one name counts.
  std::vector<Attribute> arguments(call.node().attributes.begin(), call.node().attributes.end());
  arguments.insert(arguments.end(), function.defaults.begin(), function.defaults.end());
  struct Restore {
    std::span<const Attribute>& target;
    std::span<const Attribute> old;
    ~Restore() { target = old; }
  } const restore{arguments_, std::exchange(arguments_, arguments)};
  const std::size_t losses = findings_.losses.size();
  const std::size_t clashes = findings_.clashes.size();
  std::vector<Tensor> outputs = run_block(function.body, inputs);
  // All calls share the body, so its losses and clashes are reported at the calling node.
  const auto move_to_call = [&](auto& events, std::size_t first) {
    for (auto& event : std::span(events).subspan(first)) {
      if (event.why.size() < 400) event.why = "in its body, at " + describe(*graph_, event.node) + ": " + event.why;
      event.node = call.node().index;
    }
  };
  move_to_call(findings_.losses, losses);
  move_to_call(findings_.clashes, clashes);
  for (std::size_t i = 0; i < outputs.size(); ++i) call.set_output(i, std::move(outputs[i]));
}

SYMSHAPE_CORE void Inference::infer_unknown(OpCall& call) {
  if (const Function* function = graph_->find_function(call.op())) return call_function(call, *function);
  const NodeIndex node = call.node().index;
  bool is_known = trust_declared_;
  for (std::size_t i = 0; trust_declared_ && i < call.output_count(); ++i) {
    const ValueIndex output = graph_->outputs(node)[i];
    if (output == ValueIndex::none) continue;
    const Tensor declared = graph_->declared(output).decode();
    const Tensor tensor = detail::map_sizes(declared, [&](const Dim& dim, std::size_t) {
      Dim size = bound(symbols_.translate(dim));
      if (is_valid(size) || (declared.is_sequence())) return size;
      size = call.lost_size("the file does not relate a size to the inputs");
      return is_valid(dim) && depth_ == 1 ? declared_sizes_.try_emplace(to_string(dim), size).first->second : size;
    });
    is_known = is_known && detail::has_form(tensor);
    call.set_output(i, call.instantiate(tensor));
  }
  if (is_known) return;
  if (!std::exchange(functions_[graph_->op_number(node)].was_reported, true)) unknown_ops_.push_back(node);
  call.lose("the op is unknown");
}

}  // namespace symshape
// NOLINTEND(misc-definitions-in-headers)
