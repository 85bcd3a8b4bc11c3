// Inference on demand that survives edits, for any IR.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <symshape/infer/analysis/queries.hpp>
#include <symshape/ops/call/findings.hpp>

namespace symshape::detail::analysis {

/// Whether both are known to be alike. Sequences, and tensors whose elements are described but not listed, give false.
inline bool is_same_tensor(const Tensor& a, const Tensor& b) {
  const auto has_more = [](const Tensor& one) {
    return one.is_sequence() || one.progression() != nullptr || one.extremes() != nullptr || one.either() != nullptr ||
           mask_of(one).tally() != nullptr;
  };
  if (has_more(a) || has_more(b)) return false;
  return a.dtype() == b.dtype() && a.has_rank() == b.has_rank() && a.shape() == b.shape() &&
         a.presence() == b.presence() && a.is_map() == b.is_map() &&
         std::equal(a.elements().begin(), a.elements().end(), b.elements().begin(), b.elements().end());
}

/// A set of symbols, by their hashes. A collision only makes more work.
class SymbolSet {
 public:
  void add(const Dim& dim) {
    for_each_symbol(dim, [this](const Node* symbol) {
      if (std::find(hashes.begin(), hashes.end(), symbol->hash) == hashes.end()) hashes.push_back(symbol->hash);
    });
  }
  void add(const Claim& claim) {
    for_each_operand(claim, [this](const Dim& dim) { add(dim); });
  }
  void add(const Tensor& tensor) {
    for (const Dim& dim : tensor.shape()) add(dim);
    for (const Element& element : tensor.elements()) {
      if (element.is_known()) add(element.claim());
      add(element.denominator());
    }
    if (const Mask mask = mask_of(tensor); mask.tally() != nullptr) {
      add(mask.tally()->count);
      for (const Dim& size : mask.tally()->triangles) add(size);
    }
    if (const Either* const either = tensor.either()) {
      add(either->condition);
      add(either->first);
      add(either->second);
    }
    if (const Extremes* const extremes = tensor.extremes()) {
      add(extremes->least);
      add(extremes->greatest);
    }
    if (const Progression* const progression = tensor.progression()) {
      add(progression->first.claim());
      add(progression->step);
    }
    if (!tensor.is_sequence()) return;
    add(tensor.length());
    add(tensor.item());
    for (const Tensor& item : tensor.items()) add(item);
  }

  std::vector<u64> hashes;
};

/// The runner has the types `Node` and `Value`, and `nodes()`, `producer(value)`, `dependencies(node)`,
/// `results(node)`, `run(node)`, `tensor(value)` and `findings()`.
///
/// What a node needs becomes a fact for those inferred after it. So a node is forgotten together with its users and,
/// if it left facts, with every later node whose symbols those facts can reach.
template <class Runner>
class Incremental {
 public:
  using Node = typename Runner::Node;
  using Value = typename Runner::Value;

  template <class... Arguments>
  explicit Incremental(std::in_place_t /*unused*/, Arguments&&... arguments)
      : runner(std::forward<Arguments>(arguments)...) {}

  Runner runner;
  std::size_t inferred_count = 0;

  Tensor tensor(const Value& value) {
    if (const std::optional<Node> producer = runner.producer(value)) infer(*producer);
    return runner.tensor(value);
  }

  /// The other nodes' needs may settle what is still open, and the answer must not depend on earlier queries.
  Verdict verdict(const Claim& claim) {
    const Verdict early = context().verdict(claim);
    if (early != unknown || is_complete_) return early;
    infer_all();
    return context().verdict(claim);
  }

  void infer_all() {
    if (is_complete_) return;
    for (const Node& node : runner.nodes()) infer(node);
    is_complete_ = true;
  }

  /// Infers everything, and joins the member `list` of all nodes' records, in the order of inference.
  template <class List>
  auto collect(List list) {
    infer_all();
    std::remove_cvref_t<decltype(Record().*list)> all;
    for (const auto& [time, node] : order_) {
      for (const auto& item : records_.at(node).*list) all.push_back(item);
    }
    return all;
  }

  /// The nodes were added, changed or removed. Their users are kept if their results stay the same.
  void update(const std::vector<Node>& changed) {
    is_complete_ = is_complete_ && changed.empty();
    std::vector<std::pair<Value, Tensor>> used;
    for (const Node& node : changed) {
      const auto found = records_.find(node);
      for (const Value& result : found != records_.end() ? found->second.results : runner.results(node)) {
        if (users_.contains(result)) used.emplace_back(result, runner.tensor(result));
      }
    }
    forget(changed, false);
    std::vector<Node> stale;
    for (const auto& [value, before] : used) {
      if (!is_same_tensor(tensor(value), before)) take_users(value, stale);
    }
    forget(std::move(stale), true);
  }

  /// The type of a value without a producer has changed.
  void update_users(const Value& value) {
    std::vector<Node> stale;
    take_users(value, stale);
    forget(std::move(stale), true);
  }

  struct Record {
    std::size_t time = 0;
    Context::Mark before;
    std::vector<Value> results;
    SymbolSet symbols;
    std::vector<Fact> facts;
    std::vector<Requirement> requirements;
    std::vector<Fact> assumptions;
    std::vector<Clash> clashes;
  };

 private:
  Context& context() { return runner.findings().context; }

  void infer(const Node& root) {
    if (records_.contains(root)) return;
    std::vector<std::pair<Node, bool>> stack{{root, false}};  // With whether its dependencies are done.
    std::unordered_set<Node> open;
    while (!stack.empty()) {
      const auto [node, is_ready] = stack.back();
      stack.pop_back();
      if (is_ready) run(node);
      if (records_.contains(node)) continue;
      if (!open.insert(node).second) raise("the graph has a cycle");
      stack.emplace_back(node, true);
      const std::vector<Value> dependencies = runner.dependencies(node);
      for (std::size_t i = dependencies.size(); i-- > 0;) {
        if (const std::optional<Node> producer = runner.producer(dependencies[i])) stack.emplace_back(*producer, false);
      }
    }
  }

  void run(const Node& node) {
    Findings& findings = runner.findings();
    Record record;
    record.time = ++inferred_count;
    record.before = context().mark();
    runner.run(node);
    record.results = runner.results(node);
    for (const Value& value : runner.dependencies(node)) {
      users_[value].emplace_back(node, record.time);
      record.symbols.add(runner.tensor(value));
    }
    for (const Value& value : record.results) record.symbols.add(runner.tensor(value));
    const Vector<Fact>& facts = context().facts().list();
    record.facts.assign(facts.begin() + record.before.facts, facts.end());
    for (const Fact& fact : record.facts) record.symbols.add(fact.claim);
    const Vector<Requirement>& needs = context().requirements();
    record.requirements = std::exchange(findings.guarded_requirements, {});
    record.requirements.insert(record.requirements.end(), needs.begin() + record.before.requirements, needs.end());
    record.assumptions = std::exchange(findings.assumptions, {});
    record.clashes = std::exchange(findings.clashes, {});
    findings.losses.clear();
    order_.emplace(record.time, node);
    records_.emplace(node, std::move(record));
  }

  void take_users(const Value& value, std::vector<Node>& into) {
    auto entry = users_.extract(value);
    if (entry.empty()) return;
    for (const auto& [user, time] : entry.mapped()) {
      if (order_.contains(time)) into.push_back(user);
    }
  }

  void forget(std::vector<Node> nodes, bool with_users) {
    for (; !nodes.empty(); with_users = true) {
      is_complete_ = false;
      std::optional<Record> earliest;
      std::unordered_set<u64> tainted;
      while (!nodes.empty()) {
        auto entry = records_.extract(nodes.back());
        nodes.pop_back();
        if (entry.empty()) continue;
        Record& record = entry.mapped();
        order_.erase(record.time);
        for (const Value& result : record.results) {
          if (with_users) take_users(result, nodes);
        }
        if (record.facts.empty()) continue;
        tainted.insert(record.symbols.hashes.begin(), record.symbols.hashes.end());
        if (!earliest || record.time < earliest->time) earliest = std::move(record);
      }
      if (earliest) nodes = withdraw_facts(*earliest, std::move(tainted));
    }
  }

  /// Rebuilds the facts from `first` on. Returns the nodes that may have relied on those that are gone.
  std::vector<Node> withdraw_facts(const Record& first, std::unordered_set<u64> tainted) {
    spread_through_facts(tainted);
    context().rollback(first.before);
    std::vector<Node> stale;
    for (auto later = order_.upper_bound(first.time); later != order_.end(); ++later) {
      Record& record = records_.at(later->second);
      const std::vector<u64>& symbols = record.symbols.hashes;
      if (std::any_of(symbols.begin(), symbols.end(), [&tainted](u64 symbol) { return tainted.contains(symbol); })) {
        stale.push_back(later->second);
        record.facts.clear();
      }
      record.before = context().mark();
      for (const Fact& fact : record.facts) context().facts().add(fact.claim, fact.origin);
    }
    return stale;
  }

  void spread_through_facts(std::unordered_set<u64>& tainted) {
    std::unordered_multimap<u64, u64> links;
    for (const Fact& fact : context().facts().list()) {
      SymbolSet symbols;
      symbols.add(fact.claim);
      for (const u64 symbol : symbols.hashes) links.insert({{symbol, symbols.hashes[0]}, {symbols.hashes[0], symbol}});
    }
    for (std::vector<u64> front(tainted.begin(), tainted.end()); !front.empty();) {
      auto [link, last] = links.equal_range(front.back());
      for (front.pop_back(); link != last; ++link) {
        if (tainted.insert(link->second).second) front.push_back(link->second);
      }
    }
  }

  std::unordered_map<Node, Record> records_;
  std::map<std::size_t, Node> order_;
  std::unordered_map<Value, std::vector<std::pair<Node, std::size_t>>> users_;  // With the time of the use.
  bool is_complete_ = false;
};

}  // namespace symshape::detail::analysis
