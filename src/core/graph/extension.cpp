#include "core/graph/extension.h"

#include <algorithm>
#include <numeric>

namespace causalmine {
namespace {

// Whether all that is left of a node's edges can point into it.
bool can_be_last(const std::vector<Family>& families, int node, const std::vector<char>& placed) {
  const Family& family = families[node];
  const auto is_placed = [&](int other) { return placed[other] != 0; };
  if (!std::all_of(family.children.begin(), family.children.end(), is_placed)) return false;
  return std::all_of(family.siblings.begin(), family.siblings.end(), [&](int sibling) {
    const auto shielded = [&](int other) {
      return other == sibling || is_placed(other) || families[sibling].touches(other);
    };
    return is_placed(sibling) ||
           (std::all_of(family.parents.begin(), family.parents.end(), shielded) &&
            std::all_of(family.siblings.begin(), family.siblings.end(), shielded));
  });
}

}  // namespace

bool Family::touches(int node) const {
  const auto holds = [&](const Nodes& list) {
    return std::binary_search(list.begin(), list.end(), node);
  };
  return holds(siblings) || holds(parents) || holds(children);
}

std::vector<Family> list_families(int nodes, const std::vector<Edge>& edges) {
  std::vector<Family> families(nodes);
  for (const Edge& edge : edges) {
    Family& tail = families[edge.from];
    Family& head = families[edge.to];
    (edge.directed() ? tail.children : tail.siblings).push_back(edge.to);
    (edge.directed() ? head.parents : head.siblings).push_back(edge.from);
  }
  for (Family& family : families) {
    for (Nodes* list : {&family.parents, &family.children, &family.siblings}) sort_uniquely(*list);
  }
  return families;
}

Nodes find_causal_order(int nodes, const std::vector<Edge>& edges, const Context& context) {
  const std::vector<Family> families = list_families(nodes, edges);
  std::vector<char> placed(nodes, 0);
  std::vector<char> waiting(nodes, 1);
  Nodes queue(nodes);
  std::iota(queue.rbegin(), queue.rend(), 0);
  Nodes order;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    context.checkpoint();
    const int node = queue[next];
    waiting[node] = 0;
    if (!can_be_last(families, node, placed)) continue;
    placed[node] = 1;
    order.push_back(node);
    for (const Nodes* list : {&families[node].parents, &families[node].siblings}) {
      for (const int other : *list) {
        if (placed[other] != 0 || waiting[other] != 0) continue;
        waiting[other] = 1;
        queue.push_back(other);
      }
    }
  }
  if (static_cast<int>(order.size()) < nodes) return {};
  return {order.rbegin(), order.rend()};
}

}  // namespace causalmine
