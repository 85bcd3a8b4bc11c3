// How a format's row reads a node and says which op it is.
#pragma once

#include <symshape/ops/call/op_table.hpp>
#include <symshape/ops/core/definition.hpp>

namespace symshape::detail::ops {

/// What a pass learns of a node.
struct Meaning {
  Operation operation = {};
  std::vector<std::size_t> slots = {};  // Of the operands, among the node's inputs.
  AxisMapper::Judge judge = {};         // Without it, no axis map is made.
  std::optional<AxisMap> axes = {};     // By operand.
  bool wants_count = false;             // Then the map is made only if nothing else tells the work.
  Count count = {};
  bool wants_lists = false;  // The map of an op that has sequences or blocks, for which no rank need be known.
  /// If set, it is shown the definition itself instead, with the address of its `kind_of`.
  std::function<void(const char* kind, const void* definition)> look = {};
};

template <Definition Op>
inline char kind_of = 0;

/// A row reads parameters, and ends with `is`. The same row serves inference and, given a Meaning, the passes.
/// The operands are the node's inputs before the first that is read as a parameter, unless the row lists them.
class Reader {
 public:
  explicit Reader(OpCall& read, Meaning* meaning = nullptr) : node(read), meaning_(meaning) {}

  OpCall& node;

  [[nodiscard]] bool has(std::string_view name) const { return node.has(name); }
  [[nodiscard, gnu::noinline]] i64 integer(std::string_view name) const { return node.int_attribute(name); }
  [[nodiscard, gnu::noinline]] i64 integer(std::string_view name, i64 otherwise) const {
    return node.int_attribute(name, otherwise);
  }
  [[nodiscard]] bool flag(std::string_view name, bool otherwise = false) const {
    return integer(name, otherwise ? 1 : 0) != 0;
  }
  [[nodiscard, gnu::noinline]] double real(std::string_view name, double otherwise) const {
    return node.real_attribute(name, otherwise);
  }
  [[nodiscard, gnu::noinline]] std::string_view text(std::string_view name, std::string_view otherwise = "") const {
    return node.text_attribute(name, otherwise);
  }
  [[nodiscard]] Dims dims(std::string_view name) const { return list<Dims>(name); }
  [[nodiscard]] Axes axes(std::string_view name) const { return list<Axes>(name); }

  /// An attribute that is a number or a list of them. One that is missing is not given.
  [[nodiscard, gnu::noinline]] Values values(std::string_view name) const {
    const Attribute* const found = find_attribute(node.node().attributes, name);
    if (found == nullptr) return {};
    if (const auto* one = std::get_if<i64>(&found->value)) return Attribute::Integers(one, 1);
    if (const auto* one = std::get_if<double>(&found->value)) return Attribute::Reals(one, 1);
    if (const auto* reals = std::get_if<Attribute::Reals>(&found->value)) return *reals;
    return node.ints_attribute(name);
  }
  /// The elements of an input or, where that is left out, the attribute if one is named.
  [[gnu::noinline]] Values optional(std::size_t slot, std::string_view name = {}) {
    first(slot);
    return node.has_input(slot) ? Values(node, slot) : name.empty() ? Values() : values(name);
  }
  /// The same where one of the two must be there.
  [[gnu::noinline]] Values values(std::size_t slot, std::string_view name = {}) {
    Values found = optional(slot, name);
    if (!found.is_given()) static_cast<void>(node.input(slot));
    return found;
  }

  /// No more than so many inputs are operands.
  Reader& first(std::size_t count) {
    count_ = std::min(count_, count);
    return *this;
  }
  /// The slots of the operands, in the definition's order.
  [[gnu::noinline]] Reader& operands(std::vector<std::size_t> slots) {
    listed_.reset(new Listed{std::move(slots)});
    for (const std::size_t slot : listed_->slots)
      listed_->operands.push_back(node.has_input(slot) ? node.node().inputs[slot] : nullptr);
    return *this;
  }
  /// The operands are the items of the sequence that is the first input. Stops where those are not known.
  [[gnu::noinline]] Reader& items() {
    if (!node.input(0).has_items()) {
      node.lose("the members of a list are not known", 0);
      OpCall::stop();
    }
    const std::span<const Tensor> all = node.input(0).items();
    if (all.empty()) node.reject("the list is empty");
    listed_.reset(new Listed{std::vector<std::size_t>(all.size()), {}, {all.begin(), all.end()}});
    for (Tensor& item : listed_->items) listed_->operands.push_back(&item);
    return *this;
  }
  /// The format, not the definition, decides the element type of all results.
  [[gnu::noinline]] Reader& gives(DType dtype) {
    for (std::size_t i = 0; i < node.output_count(); ++i) node.set_dtype(i, dtype);
    is_type_stated_ = true;
    return *this;
  }
  /// The node has the definition's shapes and work, but does more to the numbers: it quantises them, say, or draws
  /// them at random. So it has no name in the vocabulary, and its axes are opaque.
  Reader& only_shapes() {
    has_only_shapes_ = true;
    return *this;
  }

  /// Whatever the definition says of axes, the node treats each entry of its first input's first axis alone.
  Reader& per_example(bool does = true) {
    is_per_example_ = does;
    return *this;
  }

  /// The node's work, where the definition serves many ops and cannot tell it: one step for each element of a result.
  Reader& works(Work work) {
    work_ = work;
    return *this;
  }
  /// Whether the row runs to count the work. It may then end with `counts`, and not with `is`.
  [[nodiscard]] bool is_counting() const { return meaning_ != nullptr && meaning_->wants_count; }
  void counts(Count count) { meaning_->count = std::move(count); }

  /// Whether the row runs for inference, so that what the format's runtime needs beyond the definition is wanted.
  [[nodiscard]] bool infers() const { return meaning_ == nullptr; }
  /// States such needs as a `Fitting` pattern over the node's inputs.
  Reader& fits(std::string_view pattern, Fitting::Known known = {}) {
    if (infers()) need_fit(node, pattern, known);
    return *this;
  }

  template <Definition Op>
  [[gnu::noinline]] void is(const Op& op) {
    OpCall call = with_operands();
    if (meaning_ != nullptr) return explain(op, call);
    for (std::size_t i = 0; !is_type_stated_ && i < call.output_count(); ++i) {
      if (result_type(call, i) != DType::unknown) continue;
      if constexpr (requires { op.type(call, i); }) {
        set_type(i, op.type(call, i));
      } else {
        set_type(i, call.has_input(0) ? call.dtype(0) : DType::unknown);
      }
    }
    op.infer(call);
  }

 private:
  /// The operands of a row that lists them.
  struct Listed {
    std::vector<std::size_t> slots;
    std::vector<Tensor*> operands = {};
    std::vector<Tensor> items = {};
  };
  struct DeleteListed {
    [[gnu::noinline]] void operator()(Listed* listed) const { delete listed; }
  };

  [[nodiscard]] bool has_slots() const { return listed_ != nullptr && !listed_->slots.empty(); }
  /// Whether the definition does not say all that the node does.
  [[nodiscard]] bool is_opaque() const { return has_only_shapes_ || (listed_ != nullptr && !listed_->items.empty()); }

  template <class List>
  [[nodiscard, gnu::noinline]] List list(std::string_view name) const {
    const Attribute::Integers stated = node.ints_attribute(name);
    List all(stated.size());
    std::copy(stated.begin(), stated.end(), all.begin());
    return all;
  }

  [[gnu::noinline]] void set_type(std::size_t result, DType dtype) { node.node().outputs[result] = Tensor(dtype); }

  [[nodiscard, gnu::noinline]] OpCall with_operands() const {
    const OpCall::Node& whole = node.node();
    // A definition has its parameters, and knows no attribute.
    if (has_slots())
      return {node.findings(),
              {whole.op, listed_->operands, {}, whole.outputs, whole.index, whole.blocks, listed_->slots}};
    const std::span<Tensor* const> first = whole.inputs.first(std::min(count_, whole.inputs.size()));
    return {node.findings(), {whole.op, first, {}, whole.outputs, whole.index, whole.blocks}};
  }

  /// Returns whether an axis map is wanted and can be made.
  SYMSHAPE_COLD bool note_operands(const OpCall& call) {
    for (std::size_t i = 0; i < call.input_count(); ++i) meaning_->slots.push_back(has_slots() ? listed_->slots[i] : i);
    return meaning_->judge && call.has_ranks() && call.output_count() != 0;
  }
  SYMSHAPE_COLD bool show(const char* kind, const void* definition) const {
    if (meaning_->look && !is_opaque()) meaning_->look(kind, definition);
    return meaning_->look != nullptr;
  }
  SYMSHAPE_COLD void note_map(AxisMapper&& mapper) {
    if (is_counting()) return counts({mapper.work, mapper.steps});
    AxisMap& map = meaning_->axes.emplace(std::move(mapper).finish());
    if (!is_opaque()) return;
    map.inputs.clear();
    map.outputs.clear();
  }

  /// Not where another input may have an entry for each example, as a scale for each row does.
  SYMSHAPE_COLD void note_examples(const OpCall& call) {
    AxisMapper mapper(call, meaning_->judge);
    const Shape& x = mapper.shape(0);
    bool holds = x.rank() > 1 && x.rank() == mapper.rank() && x[0] == mapper.result()[0];
    for (std::size_t i = 1; holds && i < node.input_count(); ++i) {
      if (!node.has_input(i)) continue;
      holds = node.input(i).has_rank();
      for (const Dim& size : node.input(i).shape()) holds = holds && is_constant(size) && size != x[0];
    }
    if (holds) mapper.batch();
    meaning_->axes = std::move(mapper).finish();
  }

  template <class Op>
  SYMSHAPE_COLD void explain(const Op& op, const OpCall& call) {
    if (is_counting() && work_ != Work::unknown) return counts(per_result(call, work_));
    if constexpr (requires { op.work(call); }) {
      if (is_counting()) return counts(op.work(call));
    }
    [[maybe_unused]] const bool wants_map = note_operands(call);
    if (show(&kind_of<Op>, &op)) return;
    if constexpr (requires { op.describe(call); }) {
      if (!is_counting() && !is_opaque()) meaning_->operation = op.describe(call);
    }
    if (is_per_example_ && wants_map && !is_counting()) return note_examples(call);
    if constexpr (requires { op.map_lists(call); }) {
      if (meaning_->wants_lists && !is_opaque()) meaning_->axes = op.map_lists(call);
    }
    if constexpr (requires(AxisMapper & mapper) { op.map_axes(mapper); }) {
      if (!wants_map) return;
      AxisMapper mapper(call, meaning_->judge);
      op.map_axes(mapper);
      note_map(std::move(mapper));
    }
  }

  Meaning* meaning_;
  std::size_t count_ = SIZE_MAX;
  std::unique_ptr<Listed, DeleteListed> listed_;
  Work work_ = Work::unknown;
  bool is_type_stated_ = false;
  bool has_only_shapes_ = false;
  bool is_per_example_ = false;
};

using Spelling = void (*)(Reader&);

/// One line of a format's table: the names of the ops that it serves, with spaces between them.
struct Row {
  std::string_view names;
  Spelling read;
};

/// The row of an op that has no parameter.
template <Definition Op>
void plain(Reader& n) {
  n.is(Op{});
}

/// A row, for one op.
struct Spelled {
  Spelling read = nullptr;
  Spelling prepare = nullptr;  // What the format does first for each of its nodes.

  void operator()(OpCall& call, Meaning* meaning = nullptr) const {
    Reader reader(call, meaning);
    if (prepare != nullptr) prepare(reader);
    read(reader);
  }
};

/// A format's whole table. Both its OpTable and its Vocabulary are made from this.
struct Spellings {
  std::vector<std::pair<std::string, Spelled>> ops;

  SYMSHAPE_COLD void add(std::span<const Row> rows, std::string_view domain = "", Spelling prepare = nullptr) {
    for (const Row& row : rows) {
      for (std::string_view rest = row.names; !rest.empty();) {
        const std::size_t end = std::min(rest.find(' '), rest.size());
        ops.emplace_back(std::string(domain).append(rest.substr(0, end)), Spelled{row.read, prepare});
        rest.remove_prefix(std::min(end + 1, rest.size()));
      }
    }
  }
  [[nodiscard]] SYMSHAPE_COLD OpTable table() const {
    OpTable made;
    for (const auto& [name, spelled] : ops) made.add(name, spelled);
    return made;
  }
};

}  // namespace symshape::detail::ops
