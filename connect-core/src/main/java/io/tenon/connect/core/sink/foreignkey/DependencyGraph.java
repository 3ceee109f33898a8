package io.tenon.connect.core.sink.foreignkey;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Says which nodes must come before which others. Its searches use no recursion, since a chain of
 * rows may be long.
 */
final class DependencyGraph<T> {
  private final Map<T, List<T>> prerequisites = new LinkedHashMap<>();

  DependencyGraph(Collection<T> nodes) {
    nodes.forEach(node -> prerequisites.put(node, new ArrayList<>()));
  }

  void require(T node, T prerequisite) {
    requireNonNull(prerequisites.get(node)).add(prerequisite);
  }

  /** The nodes, each after its prerequisites unless they form a cycle. */
  List<T> inOrder() {
    Set<T> seen = new HashSet<>();
    return prerequisites.keySet().stream().flatMap(node -> search(node, seen).stream()).toList();
  }

  /**
   * The strongly connected components of several nodes, each after those that it requires. This is
   * Kosaraju's algorithm.
   */
  List<List<T>> cycles() {
    DependencyGraph<T> reversed = new DependencyGraph<>(prerequisites.keySet());
    prerequisites.forEach((node, before) -> before.forEach(each -> reversed.require(each, node)));
    List<T> starts = new ArrayList<>(reversed.inOrder());
    Collections.reverse(starts);
    Set<T> seen = new HashSet<>();
    return starts.stream().map(node -> search(node, seen)).filter(all -> all.size() > 1).toList();
  }

  /** The unseen nodes that the start leads to, in the order in which the search leaves them. */
  private List<T> search(T start, Set<T> seen) {
    List<T> left = new ArrayList<>();
    Deque<Map.Entry<T, Iterator<T>>> path = new ArrayDeque<>();
    if (seen.add(start)) {
      path.push(visit(start));
    }
    while (!path.isEmpty()) {
      Iterator<T> unvisited = path.element().getValue();
      if (!unvisited.hasNext()) {
        left.add(path.pop().getKey());
        continue;
      }
      T next = unvisited.next();
      if (seen.add(next)) {
        path.push(visit(next));
      }
    }
    return left;
  }

  private Map.Entry<T, Iterator<T>> visit(T node) {
    return Map.entry(node, requireNonNull(prerequisites.get(node)).iterator());
  }
}
