#include "core/graph/pdag.h"

#include <algorithm>
#include <limits>

#include "core/graph/extension.h"

namespace causalmine {
namespace {

Arc unordered(const Arc& arc) { return {std::min(arc.from, arc.to), std::max(arc.from, arc.to)}; }

}  // namespace

Pdag::Pdag(const std::vector<Arc>& pairs, const Knowledge& knowledge, const Context& context)
    : knowledge_(knowledge),
      context_(context),
      neighbours_(knowledge.nodes()),
      is_reached_(knowledge.nodes(), 0) {
  for (const auto& [a, b] : pairs) {
    const Mark mark = knowledge.cannot_join(a, b) ? Mark::absent : Mark::open;
    if (mark == Mark::absent) report(ConflictKind::forbidden_dependent, {a, b});
    neighbours_[a].push_back({b, mark});
    neighbours_[b].push_back({a, mark});
  }
}

const Neighbour* Pdag::find(int a, int b) const {
  const std::vector<Neighbour>& list = neighbours_[a];
  const auto below = [](const Neighbour& neighbour, int node) { return neighbour.node < node; };
  const auto found = std::lower_bound(list.begin(), list.end(), b, below);
  return found != list.end() && found->node == b ? &*found : nullptr;
}

bool Pdag::has(int a, Mark mark, int b) const {
  const Neighbour* found = find(a, b);
  return found != nullptr && found->mark == mark;
}

void Pdag::set(const Arc& arc, Mark mark) {
  const auto mark_at = [&](int a, int b) -> Mark& {
    return neighbours_[a][find(a, b) - neighbours_[a].data()].mark;
  };
  mark_at(arc.from, arc.to) = mark;
  mark_at(arc.to, arc.from) = mark == Mark::out ? Mark::in : mark;
}

const Nodes& Pdag::reach(int start, Mark mark) {
  context_.checkpoint();
  for (const int node : reached_) is_reached_[node] = 0;
  reached_.assign(1, start);
  is_reached_[start] = 1;
  for (std::size_t next = 0; next < reached_.size(); ++next) {
    for (const Neighbour& neighbour : neighbours_[reached_[next]]) {
      if (neighbour.mark != mark || is_reached_[neighbour.node] != 0) continue;
      is_reached_[neighbour.node] = 1;
      reached_.push_back(neighbour.node);
    }
  }
  return reached_;
}

bool Pdag::closes_cycle(const Arc& arc) {
  reach(arc.to, Mark::out);
  return is_reached_[arc.from] != 0;
}

bool Pdag::leads_back_in_time(const Arc& arc) {
  if (!knowledge_.has_partial_tiers()) return false;
  int latest = arc.from;
  for (const int node : reach(arc.from, Mark::in)) {
    if (knowledge_.tier(node) > knowledge_.tier(latest)) latest = node;
  }
  const Nodes& effects = reach(arc.to, Mark::out);
  return std::any_of(effects.begin(), effects.end(),
                     [&](int node) { return knowledge_.later(latest, node); });
}

std::vector<Arc> Pdag::add_by_weight(std::vector<Proposal> arrows, Mark fallback) {
  std::stable_sort(arrows.begin(), arrows.end(),
                   [](const Proposal& a, const Proposal& b) { return a.weight > b.weight; });
  std::vector<Arc> added;
  std::vector<Arc> refused;
  for (auto tie = arrows.begin(), end = tie; tie != arrows.end(); tie = end) {
    for (; end != arrows.end() && end->weight == tie->weight; ++end) set(end->arc, Mark::out);
    refused.clear();
    for (auto arrow = tie; arrow != end; ++arrow) {
      const bool cyclic = closes_cycle(arrow->arc);
      if (!cyclic && !leads_back_in_time(arrow->arc)) {
        added.push_back(arrow->arc);
        continue;
      }
      refused.push_back(arrow->arc);
      const ConflictKind kind = cyclic ? ConflictKind::cycle : ConflictKind::against_knowledge;
      report(fallback == Mark::absent ? ConflictKind::forbidden_cycle : kind, arrow->arc);
    }
    for (const Arc& arc : refused) set(arc, fallback);
  }
  return added;
}

void Pdag::apply_knowledge(const std::function<double(const Arc&)>& weight) {
  if (knowledge_.empty()) return;
  // Tiers and required arrows were checked against each other, so only bans can leave a cycle.
  std::vector<Proposal> left_by_bans;
  for (int from = 0; from < nodes(); ++from) {
    for (const auto& [to, mark] : neighbours_[from]) {
      if (mark != Mark::open || !knowledge_.forbidden(to, from)) continue;
      if (knowledge_.required(from, to) || knowledge_.later(to, from)) {
        set({from, to}, Mark::out);
      } else {
        left_by_bans.push_back({{from, to}, weight({from, to})});
      }
    }
  }
  add_by_weight(std::move(left_by_bans), Mark::absent);
}

std::vector<Arc> Pdag::impose(std::vector<Proposal> proposals, ConflictKind kind) {
  std::sort(proposals.begin(), proposals.end(), [](const Proposal& a, const Proposal& b) {
    return unordered(a.arc) < unordered(b.arc);
  });
  constexpr double kNone = -std::numeric_limits<double>::infinity();
  std::vector<Proposal> winners;
  for (auto next = proposals.begin(); next != proposals.end();) {
    const Arc pair = unordered(next->arc);
    double forward = kNone;
    double backward = kNone;
    for (; next != proposals.end() && !(pair < unordered(next->arc)); ++next) {
      double& heaviest = next->arc.from == pair.from ? forward : backward;
      heaviest = std::max(heaviest, next->weight);
    }
    if (!has(pair.from, Mark::open, pair.to)) continue;
    if (forward != kNone && backward != kNone) report(kind, pair);
    if (forward == backward) {
      set(pair, Mark::contested);
    } else {
      winners.push_back(forward > backward ? Proposal{pair, forward}
                                           : Proposal{{pair.to, pair.from}, backward});
    }
  }
  return add_by_weight(std::move(winners), Mark::contested);
}

SearchResult Pdag::result() const {
  SearchResult result;
  result.nodes = nodes();
  for (int from = 0; from < nodes(); ++from) {
    for (const auto& [to, mark] : neighbours_[from]) {
      if (mark == Mark::out || (is_undirected(mark) && from < to)) {
        result.edges.push_back({from, to, mark == Mark::out, {}, {}});
      }
    }
  }
  result.conflicts = conflicts_;
  sort_uniquely(result.conflicts);
  result.order = find_causal_order(result.nodes, result.edges, context_);
  return result;
}

}  // namespace causalmine
