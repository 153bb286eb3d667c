#include "order/minimum_degree.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "base/meter.hpp"

namespace sunder {
namespace {

/// A vertex starts as a variable. It ends merged into another variable, or becomes an element: the
/// clique that its elimination leaves. An element ends absorbed by a later one.
struct Node {
  /// Its list in the pool. A variable lists `elements` elements and then variables; an element
  /// lists variables. Lists may still name nodes that have ended.
  Offset start;
  /// Of an element: 0 once absorbed; else `stamp_` plus the weight of its variables outside the
  /// newest element, if the two meet. Also marks the nodes of a list that is being compared.
  Offset mark;
  Index length;
  Index elements;
  /// Of a variable: the rows that it stands for, negated while it is in the newest element.
  /// Otherwise 0.
  Index weight;
  /// Of a variable: a bound on the weight of its neighbours. Of an element: that of its variables.
  Index degree;
};

/// A variable is in the list of its degree, or, while it is in the newest element, in the chain of
/// its hash, and then `previous` is that hash.
struct Links {
  Index next;
  Index previous;
};

class QuotientGraph {
 public:
  QuotientGraph(const Graph& graph, Index interior)
      : interior_(interior),
        nodes_(graph.size()),
        links_(graph.size()),
        next_member_(graph.size()),
        hash_heads_(std::bit_ceil(static_cast<std::size_t>(graph.size()) + 1), none),
        pool_(graph.arcs() + graph.arcs() / 4 + 2 * Offset{graph.size()}),
        pool_used_(graph.arcs()) {
    std::ranges::copy(graph.adjacent, pool_.begin());
    for (Index v = 0; v < graph.size(); ++v) {
      Index degree = graph.degree(v);
      if (!graph.weights.empty()) {
        degree = 0;
        for (const Index other : graph.neighbours(v)) degree += graph.weights[other];
      }
      nodes_[v] = {graph.start[v], 1, graph.degree(v), 0, graph.weight(v), degree};
      next_member_[v] = v;
      weight_left_ += graph.weight(v);
    }
    degree_heads_.assign(static_cast<std::size_t>(weight_left_) + 1, none);
    for (Index v = 0; v < interior; ++v) enlist(v);
  }

  Order eliminate_all(const Meter& meter) {
    order_.reserve(interior_);
    while (std::ssize(order_) < interior_) {
      meter.throw_if_stopped();
      const std::size_t before = order_.size();
      while (degree_heads_[least_degree_] == none) ++least_degree_;
      const Index pivot = degree_heads_[least_degree_];
      delist(pivot);
      const Index weight = nodes_[pivot].weight;
      form_element(pivot);
      if (nodes_[pivot].length == 1) {
        drop_leaf(pivot, weight);
      } else {
        measure_elements(pivot);
        update_variables(pivot);
        merge_twins(pivot);
        finish_element(pivot);
      }
      meter.add(static_cast<double>(order_.size() - before));
    }
    return std::move(order_);
  }

 private:
  std::span<Index> list(Index node) {
    return {pool_.data() + nodes_[node].start, static_cast<std::size_t>(nodes_[node].length)};
  }

  void enlist(Index variable) {
    if (variable >= interior_) return;
    const Index degree = nodes_[variable].degree;
    const Index next = std::exchange(degree_heads_[degree], variable);
    links_[variable] = {next, none};
    if (next != none) links_[next].previous = variable;
    least_degree_ = std::min(least_degree_, degree);
  }

  void delist(Index variable) {
    if (variable >= interior_) return;
    const auto [next, previous] = links_[variable];
    if (next != none) links_[next].previous = previous;
    (previous == none ? degree_heads_[nodes_[variable].degree] : links_[previous].next) = next;
  }

  void end(Index node) {
    nodes_[node].length = 0;
    nodes_[node].weight = 0;
    nodes_[node].mark = 0;
  }

  /// Appends a variable, and those merged into it, to the order.
  void emit(Index variable) {
    weight_left_ -= std::abs(nodes_[variable].weight);
    Index member = variable;
    do {
      order_.push_back(member);
      member = next_member_[member];
    } while (member != variable);
  }

  /// The live lists never hold more than the graph did, so this leaves room for any element.
  void compact_pool() {
    Buffer<Index> fresh(pool_.size());
    pool_used_ = 0;
    for (Index node = 0; node < std::ssize(nodes_); ++node) {
      std::ranges::copy(list(node), fresh.begin() + pool_used_);
      nodes_[node].start = pool_used_;
      pool_used_ += nodes_[node].length;
    }
    pool_ = std::move(fresh);
  }

  /// Turns the pivot into the element of all its neighbours, which absorbs the pivot's elements.
  void form_element(Index pivot) {
    emit(pivot);
    Node& element = nodes_[pivot];
    element.weight = 0;
    const bool in_place = element.elements == 0;
    if (!in_place && pool_used_ + std::ssize(nodes_) > std::ssize(pool_)) compact_pool();

    const Offset start = in_place ? element.start : pool_used_;
    Offset next = start;
    Index weight = 0;
    const auto take = [&](std::span<const Index> variables) {
      for (const Index variable : variables) {
        Node& node = nodes_[variable];
        if (node.weight <= 0) continue;
        weight += node.weight;
        node.weight = -node.weight;
        pool_[next++] = variable;
        delist(variable);
      }
    };
    for (const Index absorbed : list(pivot).first(element.elements)) {
      take(list(absorbed));
      end(absorbed);
    }
    take(list(pivot).subspan(element.elements));
    if (!in_place) pool_used_ = next;
    element.start = start;
    element.length = static_cast<Index>(next - start);
    element.degree = weight;
    heaviest_element_ = std::max(heaviest_element_, weight);
  }

  /// An element of one variable links nothing. Leaving that variable's list as it is spares a hub
  /// from being read once for each of its leaves.
  void drop_leaf(Index pivot, Index weight) {
    const Index variable = list(pivot).front();
    end(pivot);
    Node& node = nodes_[variable];
    node.weight = -node.weight;
    node.degree = std::max(node.degree - weight, 0);
    enlist(variable);
  }

  /// Finds how much of each element that meets the new one lies outside it.
  void measure_elements(Index pivot) {
    const Offset stamp = stamp_;
    for (const Index variable : list(pivot)) {
      const Index weight = -nodes_[variable].weight;
      for (const Index element : list(variable).first(nodes_[variable].elements)) {
        Node& node = nodes_[element];
        if (node.mark >= stamp) {
          node.mark -= weight;
        } else if (node.mark != 0) {
          node.mark = stamp + node.degree - weight;
        }
      }
    }
  }

  void update_variables(Index pivot) {
    for (const Index variable : list(pivot)) update_variable(variable, pivot);
    stamp_ += Offset{heaviest_element_} + 1;
  }

  /// Drops from a variable's list what the new element covers, adds that element, and bounds the
  /// variable's degree outside it.
  void update_variable(Index variable, Index pivot) {
    Node& node = nodes_[variable];
    const std::span<Index> entries = list(variable);
    const Offset stamp = stamp_;
    Offset outside = 0;
    std::uint32_t hash = 0;
    Index kept = 0;
    for (const Index element : entries.first(node.elements)) {
      const Offset beyond = nodes_[element].mark - stamp;
      if (beyond > 0) {
        outside += beyond;
        hash += element;
        entries[kept++] = element;
      } else if (beyond == 0) {
        end(element);
      }
    }
    const Index elements = kept;
    for (const Index other : entries.subspan(node.elements)) {
      const Index weight = nodes_[other].weight;
      if (weight <= 0) continue;
      outside += weight;
      hash += other;
      entries[kept++] = other;
    }
    if (kept == 0 && variable < interior_) {
      nodes_[pivot].degree += node.weight;
      emit(variable);
      end(variable);
      return;
    }

    // The list has lost the pivot or one of the pivot's elements, so there is room.
    entries[kept] = entries[elements];
    entries[elements] = entries[0];
    entries[0] = pivot;
    node.length = kept + 1;
    node.elements = elements + 1;
    node.degree = static_cast<Index>(std::min<Offset>(node.degree, outside));
    const auto slot = static_cast<Index>(hash & (hash_heads_.size() - 1));
    links_[variable] = {std::exchange(hash_heads_[slot], variable), slot};
  }

  /// Merges the variables of the new element that have the same list.
  void merge_twins(Index pivot) {
    for (const Index variable : list(pivot)) {
      if (nodes_[variable].weight == 0) continue;
      Index first = std::exchange(hash_heads_[links_[variable].previous], none);
      for (; first != none && links_[first].next != none; first = links_[first].next) {
        merge_twins_of(first);
      }
    }
  }

  /// Compares a variable with those after it in its hash chain.
  void merge_twins_of(Index variable) {
    Node& node = nodes_[variable];
    const Offset stamp = stamp_++;
    for (const Index entry : list(variable).subspan(1)) nodes_[entry].mark = stamp;
    const auto is_marked = [&](Index entry) { return nodes_[entry].mark == stamp; };
    for (Index* link = &links_[variable].next; *link != none;) {
      const Index other = *link;
      if (nodes_[other].length == node.length && nodes_[other].elements == node.elements &&
          (other < interior_) == (variable < interior_) &&
          std::ranges::all_of(list(other).subspan(1), is_marked)) {
        node.weight += nodes_[other].weight;
        std::swap(next_member_[variable], next_member_[other]);
        end(other);
        *link = links_[other].next;
      } else {
        link = &links_[other].next;
      }
    }
  }

  /// Completes the degrees of the new element's variables and returns them to their lists.
  void finish_element(Index pivot) {
    Node& element = nodes_[pivot];
    const std::span<Index> variables = list(pivot);
    element.length = 0;
    for (const Index variable : variables) {
      Node& node = nodes_[variable];
      if (node.weight == 0) continue;
      node.weight = -node.weight;
      const Offset bound = std::min<Offset>(Offset{node.degree} + element.degree, weight_left_);
      node.degree = static_cast<Index>(bound) - node.weight;
      enlist(variable);
      variables[element.length++] = variable;
    }
  }

  Index interior_;
  Buffer<Node> nodes_;
  Buffer<Links> links_;
  /// The vertices of each supervariable, as a ring.
  Buffer<Index> next_member_;
  Buffer<Index> degree_heads_;
  Buffer<Index> hash_heads_;
  Buffer<Index> pool_;
  Offset pool_used_;
  /// Above every mark of the steps before this one.
  Offset stamp_ = 2;
  Index heaviest_element_ = 0;
  Index least_degree_ = 0;
  Index weight_left_ = 0;
  Order order_;
};

}  // namespace

Order minimum_degree(const Graph& graph, Index interior) {
  return QuotientGraph(graph, interior).eliminate_all(Meter());
}

Order minimum_degree(const Graph& graph) {
  return QuotientGraph(graph, graph.size()).eliminate_all(Meter(graph.size()));
}

}  // namespace sunder
