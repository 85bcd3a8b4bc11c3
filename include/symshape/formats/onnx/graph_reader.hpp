// Turns ONNX's graphs, functions, nodes and attributes into a Graph whose names are views into the file.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <symshape/formats/onnx/external.hpp>
#include <symshape/formats/onnx/graph_parts.hpp>
#include <symshape/formats/onnx/ranges.hpp>
#include <symshape/ir/traverse.hpp>

namespace symshape::onnx::detail {

class GraphReader {
 public:
  explicit GraphReader(Graph& graph, ExternalData* external = nullptr) : graph_(graph), external_(external) {}

  std::vector<Claim> ranges;                              // From the metadata, once the model is read.
  std::vector<std::string_view>* node_sources = nullptr;  // If set, it gets the NodeProto of each node.

  /// Returns the GraphProto that each block was read from, which is empty for a function's body.
  std::vector<std::string_view> read_model(std::string_view model) {
    // Before version 4 every initializer had to be listed as an input, and none could be overridden.
    inputs_override_ = integer_of(model, model_field::ir_version) >= 4;
    read_opsets(model, model_field::opset_import);
    for_each_field(model, model_field::function, [this](std::string_view function) { op_of_function(function, true); });
    read_graph(only_part(model, model_field::graph), BlockIndex::main, nullptr);
    for_each_field(model, model_field::metadata, [this](std::string_view entry) { read_ranges(entry, ranges); });
    const auto model_opsets = opsets_;
    for_each_field(model, model_field::function, [&](std::string_view function) {
      opsets_ = model_opsets;
      read_opsets(function, function_field::opset_import);
      read_function(function);
    });
    return std::move(sources_);
  }

 private:
  struct Scope {
    BlockIndex block;
    Scope* outer;
    std::size_t depth;
    NameIndex names;
    std::uint32_t first_node_output = 0;
    std::uint32_t next_node_output = 0;  // Outputs are numbered in the order of their nodes.
    bool is_sorted = true;
    std::span<const std::string_view> undefined = {};  // The nodes whose outputs are not defined yet.
    ValueIndex latest = ValueIndex::none;              // An output of the last node, which the next is likely to read.
    std::vector<std::string_view> output_names = {};
    std::vector<ValueIndex> operands = {};
    std::vector<Attribute> attributes = {};
  };

  static std::string_view own_domain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

  void read_opsets(std::string_view encoded, std::uint32_t field) {
    for_each_field(encoded, field, [this](std::string_view opset) {
      opsets_[own_domain(field_of(opset, opset_field::domain))] = integer_of(opset, opset_field::version);
    });
    own_version_ = op_of({}, {}, {}).version;
  }

  /// The name is good until the next call.
  [[gnu::noinline]] Op op_of(std::string_view domain, std::string_view type, std::string_view overload,
                             bool is_defined = false) {
    domain = own_domain(domain);
    // The default domain sorts first.
    const auto opset = domain.empty() ? opsets_.begin() : opsets_.find(domain);
    Op op{type};
    if (opset != opsets_.end() && opset->first.size() == domain.size()) op.version = opset->second;
    if (domain.empty() && overload.empty() && functions_.empty()) return op;
    op_name_.assign(domain).append(domain.empty() ? "" : ".").append(type);
    op.name = op_name_.append(overload.empty() ? "" : ":").append(overload);
    // `a.b` in the domain `c` and `b` in the domain `c.a` are two ops. The first function keeps the plain name.
    const Lengths lengths(domain.size(), type.size());
    const auto first = is_defined ? functions_.try_emplace(op_name_, lengths).first : functions_.find(op_name_);
    if (first != functions_.end() && first->second != lengths) {
      op.name = op_name_.append(" (").append(type).append(" in ").append(domain).append(")");
    }
    return op;
  }

  Op op_of_function(std::string_view function, bool is_defined = false) {
    return op_of(field_of(function, function_field::domain), field_of(function, function_field::name),
                 field_of(function, function_field::overload), is_defined);
  }

  struct Stored {
    std::string_view name;
    Literal literal;
  };

  [[gnu::noinline, gnu::flatten]] Stored stored_tensor(std::string_view encoded) {
    std::string_view name;
    bool is_external = false;
    DType dtype = DType::unknown;
    u64 widest = 0;  // One long axis shows that it is a weight.
    for (Message message = message_of(encoded); message.next();) {
      switch (message.tag_and_type()) {
        case tensor_field::name: name = take_view(message); break;
        case tensor_field::dims: widest = std::max(widest, message.get_uint64()); break;
        case tensor_field::data_type: dtype = dtype_of(message.get_int64()); break;
        case tensor_field::data_location: is_external = message.get_int64() == 1; break;
        default: message.skip();
      }
    }
    if (is_external && external_ != nullptr && widest <= most_tracked(dtype)) {
      if (const std::string whole = external_->inlined(encoded); !whole.empty()) encoded = graph_.keep(whole);
    }
    return {name, literal_of<Part::tensor>(encoded)};
  }

  [[nodiscard]] auto name_of_value() const {
    return [this](std::uint32_t number) { return graph_.name(ValueIndex{number}); };
  }

  ValueIndex define(Scope& scope, std::string_view name) {
    const ValueIndex value = graph_.add_value(borrowed, name, scope.block);
    if (ValueIndex{scope.names.insert(name, static_cast<std::uint32_t>(value), name_of_value())} != value) {
      raise("the value " + quoted(name) + " is defined twice");
    }
    return value;
  }

  [[nodiscard]] ValueIndex find_local(const Scope& scope, std::string_view name) const {
    return ValueIndex{scope.names.find(name, name_of_value())};
  }

  ValueIndex use(Scope& innermost, std::string_view name) {
    if (innermost.latest != ValueIndex::none && is_same_name(graph_.name(innermost.latest), name))
      return innermost.latest;
    for (Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
      ValueIndex value = find_local(*scope, name);
      if (value == ValueIndex::none && !scope->undefined.empty()) {
        define_remaining_outputs(*scope);
        value = find_local(*scope, name);
      }
      if (value == ValueIndex::none) continue;
      if (position_of(value) >= scope->first_node_output && graph_.producer(value) == NodeIndex::none) {
        scope->is_sorted = false;
      }
      return value;
    }
    raise("the value " + quoted(name) + " is used but never defined");
  }

  void declare(ValueIndex value, const ValueInfo& info) {
    if (!info.type.empty()) graph_.set_declared(value, literal_of<Part::type>(info.type));
  }

  [[gnu::noinline]] void read_graph(std::string_view encoded, BlockIndex block, Scope* outer) {
    sources_.resize(graph_.block_count());
    sources_[position_of(block)] = encoded;
    const auto [nodes, inputs, outputs, value_infos, initializers, sparse_initializers, metadata] = parts_of(encoded);
    const std::size_t input_count = inputs.size();
    for (std::size_t i = 0; block == BlockIndex::main && i < metadata.size(); ++i) read_ranges(metadata[i], ranges);
    const std::size_t expected = nodes.size() + nodes.size() / 8 + inputs.size() + initializers.size();
    Scope scope{block, outer, outer != nullptr ? outer->depth + 1 : 0, NameIndex(expected)};
    if (scope.depth > max_block_depth) raise("subgraphs nest past the limit of " + std::to_string(max_block_depth));
    if (block == BlockIndex::main) graph_.reserve(nodes.size(), expected);
    const std::size_t first_input = graph_.value_count();
    for (const std::string_view input : inputs) {
      const ValueInfo info = value_info_of(input);
      declare(define(scope, info.name), info);
    }
    const auto add_weight = [&](std::string_view name, Literal literal) {
      const auto fresh = static_cast<std::uint32_t>(graph_.value_count());
      const ValueIndex known{scope.names.insert(name, fresh, name_of_value())};
      if (known == ValueIndex{fresh}) return graph_.set_constant(graph_.add_value(borrowed, name, block), literal);
      const bool is_default = inputs_override_ && position_of(known) < first_input + input_count;
      if (!is_default) graph_.set_constant(known, literal);
    };
    for (const std::string_view tensor : initializers) {
      const Stored stored = stored_tensor(tensor);
      add_weight(stored.name, stored.literal);
    }
    for (const std::string_view tensor : sparse_initializers) {
      add_weight(field_of(only_part(tensor, sparse_field::values), tensor_field::name),
                 literal_of<Part::sparse_tensor>(tensor));
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const auto input = static_cast<ValueIndex>(first_input + i);
      if (graph_.constant(input).empty()) graph_.mark_input(input);
    }
    read_nodes(scope, nodes);
    for (const std::string_view value_info : value_infos) {
      const ValueInfo info = value_info_of(value_info);
      const ValueIndex value = find_local(scope, info.name);
      if (value != ValueIndex::none && position_of(value) >= scope.first_node_output) declare(value, info);
    }
    for (const std::string_view output : outputs) {
      const ValueInfo info = value_info_of(output);
      const ValueIndex value = use(scope, info.name);
      graph_.mark_output(value, block);
      if (graph_.block_of(value) == block && position_of(value) >= scope.first_node_output) declare(value, info);
    }
  }

  void read_function(std::string_view encoded) {
    Scope scope{graph_.add_block(), nullptr, 0, NameIndex()};
    sources_.resize(graph_.block_count());
    for_each_field(encoded, function_field::input,
                   [&](std::string_view name) { graph_.mark_input(define(scope, name)); });
    std::vector<std::string_view> nodes;
    for_each_field(encoded, function_field::node, [&nodes](std::string_view node) { nodes.push_back(node); });
    read_nodes(scope, nodes);
    for_each_field(encoded, function_field::output,
                   [&](std::string_view name) { graph_.mark_output(use(scope, name), scope.block); });
    scope.attributes.clear();
    for_each_field(encoded, function_field::attribute, [&](std::string_view part) { read_attribute(scope, part); });
    graph_.add_function(op_of_function(encoded).name, scope.block, scope.attributes);
  }

  [[gnu::noinline]] void define_remaining_outputs(Scope& scope) {
    for (const std::string_view node : std::exchange(scope.undefined, {})) {
      for_each_field(node, node_field::output, [&](std::string_view name) {
        if (!name.empty()) define(scope, name);
      });
    }
  }

  /// Nodes may come in any order, but most files are sorted and need one pass. The outputs that remain are defined at
  /// once where a name is missing, where a subgraph would number its values among them, and inside a subgraph, where
  /// they may hide outer names.
  void read_nodes(Scope& scope, const std::vector<std::string_view>& nodes) {
    scope.first_node_output = scope.next_node_output = static_cast<std::uint32_t>(graph_.value_count());
    scope.undefined = nodes;
    if (scope.outer != nullptr) define_remaining_outputs(scope);
    for (const std::string_view node : nodes) read_node(scope, node);
    if (!scope.is_sorted) sort_nodes(graph_, scope.block);
  }

  [[gnu::flatten]] void read_node(Scope& scope, std::string_view encoded) {
    scope.operands.clear();
    scope.output_names.clear();
    scope.attributes.clear();
    std::string_view name, type, domain, overload;
    for (Message message = message_of(encoded); message.next();) {
      switch (message.tag_and_type()) {
        case node_field::input: {
          const std::string_view input = take_view(message);
          scope.operands.push_back(input.empty() ? ValueIndex::none : use(scope, input));
          break;
        }
        case node_field::output: scope.output_names.push_back(take_view(message)); break;
        case node_field::name: name = take_view(message); break;
        case node_field::op_type: type = take_view(message); break;
        case node_field::domain: domain = take_view(message); break;
        case node_field::overload: overload = take_view(message); break;
        case node_field::attribute: read_attribute(scope, take_view(message)); break;
        default: message.skip();
      }
    }
    const std::size_t input_count = scope.operands.size();
    for (const std::string_view output : scope.output_names) {
      if (!output.empty() && !scope.undefined.empty()) define(scope, output);
      scope.latest = output.empty() ? ValueIndex::none : ValueIndex{scope.next_node_output++};
      scope.operands.push_back(scope.latest);
    }
    if (!scope.undefined.empty()) scope.undefined = scope.undefined.subspan(1);
    if (node_sources != nullptr) node_sources->push_back(encoded);
    const bool is_plain = domain.empty() && overload.empty() && functions_.empty();
    const Op op = is_plain ? Op{type, own_version_} : op_of(domain, type, overload);
    const std::span<const ValueIndex> operands = scope.operands;
    graph_.add_node(borrowed, {op, operands.first(input_count), operands.subspan(input_count), scope.attributes, name},
                    {scope.block});
  }

  /// A value that is 0 or empty may be left out of the file, and is then known by the attribute's kind alone.
  static std::optional<Attribute::Value> empty_value(i64 kind) {
    switch (kind) {
      case 1: return 0.0;
      case 2: return i64{0};
      case 3: return std::string_view();
      case 6: return Attribute::Reals();
      case 7: return Attribute::Integers();
      case 8: return Attribute::Texts();
      default: return std::nullopt;
    }
  }

  /// The attribute is built in its place, since copying one that was just written stalls the processor.
  [[gnu::noinline, gnu::flatten]] void read_attribute(Scope& scope, std::string_view encoded) {
    Attribute& attribute = scope.attributes.emplace_back();
    bool has_value = false;
    const auto set = [&](auto value) {
      attribute.value.emplace<decltype(value)>(value);
      has_value = true;
    };
    std::string_view subgraph, reference;
    i64 kind = 0;
    std::uint32_t last_message = 0;
    const auto take_message = [&last_message](Message& message) {
      if (std::exchange(last_message, message.tag_and_type()) == message.tag_and_type()) throw MessageInParts();
      return take_view(message);
    };
    for (Message message = message_of(encoded); message.next();) {
      switch (message.tag_and_type()) {
        case attribute_field::name: attribute.name = take_view(message); break;
        case attribute_field::kind: kind = message.get_int64(); break;
        case attribute_field::real: set(double{message.get_float()}); break;
        case attribute_field::integer: set(message.get_int64()); break;
        case attribute_field::text: set(take_view(message)); break;
        case attribute_field::tensor: set(stored_tensor(take_message(message)).literal); break;
        case attribute_field::sparse_tensor: set(literal_of<Part::sparse_tensor>(take_message(message))); break;
        case attribute_field::type: set(literal_of<Part::type>(take_message(message))); break;
        case attribute_field::graph: subgraph = take_message(message); break;
        case attribute_field::reference: reference = take_view(message); break;
        case attribute_field::reals: reals_.push_back(message.get_float()); break;
        case attribute_field::integers: integers_.push_back(message.get_int64()); break;
        case attribute_field::texts: texts_.push_back(take_view(message)); break;
        case attribute_field::packed_reals:
          for (const float real : message.get_packed_float()) reals_.push_back(real);
          break;
        case attribute_field::packed_integers:
          for (const i64 integer : message.get_packed_int64()) integers_.push_back(integer);
          break;
        default: message.skip();
      }
    }
    const auto set_list = [&]<class Item>(std::vector<Item>& list) {
      if (list.empty()) return;
      set(graph_.keep(std::span<const Item>(list)));
      list.clear();
    };
    set_list(integers_);
    set_list(reals_);
    set_list(texts_);
    if (!reference.empty()) set(AttributeReference{reference});
    if (subgraph.data() != nullptr) {
      define_remaining_outputs(scope);
      set(graph_.add_block());
      read_graph(subgraph, std::get<BlockIndex>(attribute.value), &scope);
    }
    if (has_value) return;
    const std::optional<Attribute::Value> empty = empty_value(kind);
    empty ? void(attribute.value = *empty) : scope.attributes.pop_back();
  }

  using Lengths = std::pair<std::size_t, std::size_t>;  // Of a domain and a type.

  Graph& graph_;
  ExternalData* external_;
  std::map<std::string, Lengths> functions_;
  std::vector<std::string_view> sources_;
  std::map<std::string_view, i64> opsets_;
  i64 own_version_ = 0;  // Of the default domain.
  bool inputs_override_ = false;
  std::string op_name_;
  std::vector<i64> integers_;
  std::vector<double> reals_;
  std::vector<std::string_view> texts_;
};

}  // namespace symshape::onnx::detail
