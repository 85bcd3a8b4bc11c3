#include <symshape/hash.hpp>
#include <symshape/io.hpp>
#include <symshape/parse.hpp>
#include <symshape/prover.hpp>
#include <symshape/symshape.hpp>

#include "api.hpp"

static_assert(ss::DimExpr<ss::Dim> && ss::Integer<int> && ss::Constant<std::integral_constant<int, 3>>);
static_assert(std::is_base_of_v<std::runtime_error, ss::ShapeError>);
static_assert(ss::max_expression_nodes >= 100'000 && ss::max_expression_depth >= 200 &&
              ss::max_split_parts >= 1'000'000);

inline void use_vector(ss::Vector<int> items) {
  items.reserve(2), items.resize(1), items.push_back(1), items.pop_back();
  items.insert_at(0, 1), items.erase_at(0), items.clear();
  are<ss::Vector<int>::value_type>(items[0], items.back(), *items.begin(), *items.end());
  are<std::size_t>(items.size(), items.index_of(1));
  are<bool>(items.empty(), items.contains(1), items == ss::Vector<int>{1, 2}, items == ss::Vector<int>(2, 0));
}

inline void use_dims(const ss::Dim& d, ss::Bindings values, std::ostream& out) {
  using K = ss::Kind;
  are<ss::Dim>(3, ss::c<3>, ss::Dim::symbol("T"), ss::Dim::signed_symbol("d"), ss::parse_dim("T"),
               ss::parse_dim("T", {d}));
  are<ss::Dim>(d + d, d - d, -d, d * d, d / d, d % d, ss::min(d, d), ss::max(d, d), ss::broadcast(d, d),
               ss::ceil_div(d, d));
  are<ss::Dim>(ss::substitute(d, d, 1), ss::substitute(d, {ss::Replacement{.symbol = d, .value = 1}}));
  are<K>(ss::kind(d), K::integer, K::add, K::mul, K::symbol, K::floor_div, K::mod, K::min, K::max, K::broadcast,
         K::invalid);
  are<bool>(d == 1, d != 1, ss::is_constant(d), ss::is_valid(d));
  are<ss::Dims>(ss::operands(d), ss::free_symbols(d));
  are<std::string_view>(ss::symbol_name(d), ss::to_string(d), ss::to_string(values));
  are<std::uint64_t>(ss::hash_value(d), std::hash<ss::Dim>{}(d), std::hash<ss::Shape>{}({d}));
  values.set("T", 1);
  const ss::Bindings::Entry& entry = values.entries()[0];
  are<std::int64_t>(ss::constant_value(d), ss::evaluate(d, {ss::Bindings::Named{"T", 1}}), values[entry.symbol],
                    entry.value, *values.find("T"));
  out << d << values << ss::Shape{d} << ss::eq(d, 1) << ss::proved << ss::Fact{};
}

inline void use_claims(const ss::Dim& d, const ss::Claim& claim, ss::Facts facts, const ss::Requirement& fact) {
  using R = ss::Relation;
  are<ss::Claim>(ss::eq(d, d), ss::ne(d, d), ss::lt(d, d), ss::le(d, d), ss::gt(d, d), ss::ge(d, d),
                 ss::divisible(d, d), ss::broadcastable(d, d));
  are<ss::Claim>(claim && !claim, claim || !claim, claim.parts[0], fact.claim,
                 ss::Claim(R::eq, claim.left, claim.right), ss::parse_claim("T > 0"), ss::parse_claim("T > 0", {d}));
  are<R>(claim.relation, R::all, R::any, R::eq, R::ne, R::lt, R::le, R::gt, R::ge, R::divisible, R::broadcastable);
  are<bool>(claim == fact.claim, ss::evaluate(claim, {}));
  const ss::Origin origin = fact.origin;
  are<std::string>(ss::to_string(claim), ss::to_string(fact), ss::to_string(ss::proved), origin.fault->op,
                   origin.fault->problem);
  are<std::int32_t>(origin.axis, origin.node);
  facts.add(claim), facts.add(claim, origin), facts.rollback(facts.mark());
  are<ss::Verdict>(ss::proved, ss::refuted, ss::unknown, ss::Verdict::proved, ss::prove(claim), ss::prove(claim, facts),
                   ss::prove(claim, ss::assume(claim, claim)));
  are<ss::Dim>(ss::simplify(d), ss::simplify(d, facts), ss::simplify(d, ss::assume(claim)));
  are<ss::Vector<ss::Fact>>(facts.list(), ss::minimal_requirements({fact}), ss::minimal_requirements({fact}, facts));
  are<std::optional<ss::Bindings>>(ss::find_counterexample(claim), ss::find_counterexample(claim, facts));
}

inline void use_context(ss::Context& context, const ss::Claim& claim, const ss::Fault& fault, const ss::Dim& d) {
  are<bool>(context.need(claim, fault), context.need(claim, fault, 0), context.fail(fault, d, d),
            context.fail(fault, d, d, 0), context.holds(claim), context.assume(claim), context.failed());
  are<ss::Verdict>(context.verdict(claim), ss::prove(claim, context.facts()));
  are<ss::Dim>(context.simplify(d), context.fresh_size(), context.fresh_size(0, d),
               context.fresh_size(0, d, ss::SizeName{.symbol = d}));
  are<ss::Fact>(context.error(), context.requirements()[0]);
  const ss::Context::Mark mark = ss::Context().mark();
  context.rollback(mark), context.clear_error(), context.reserve_name("u0"), context.set_node(0);
  context.defer_facts([](ss::Facts& /*facts*/) {});
}
