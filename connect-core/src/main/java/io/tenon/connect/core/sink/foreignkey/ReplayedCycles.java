package io.tenon.connect.core.sink.foreignkey;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.foreignkey.TableTies.KeyEnd;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.mapping.TargetTable;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.table.DescribedTables;
import io.tenon.connect.core.table.ForeignKeyConstraint;
import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.table.Table;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the replayed dead letters that wait for one another, and orders their changes. Unlike
 * {@link CycleBreaker} it has a whole cycle at hand. So it plans one transaction for each, and no
 * provisional row is ever committed.
 */
public final class ReplayedCycles {
  private static final Logger LOG = LoggerFactory.getLogger(ReplayedCycles.class);

  private final TableStore store;
  private final DescribedTables<TableTies> ties = new DescribedTables<>();

  /** A row as the children of one foreign key refer to it, before its delete or after its write. */
  private record Reference(ForeignKeyConstraint key, @Nullable Object identity, boolean deleted) {}

  /** One change of a dead letter. Two are never equal. */
  private static final class RowNode {
    final int letter;
    final WaitingChange change;

    /** The references to the row's parents. Those of a delete are read from the stored row. */
    final Map<KeyEnd, Reference> parents = new LinkedHashMap<>();

    /** The references by which children may refer to the row. */
    final List<Reference> own = new ArrayList<>();

    RowNode(int letter, WaitingChange change) {
      this.letter = letter;
      this.change = change;
    }
  }

  /** A child's reference to a parent, where both are written or both are deleted. */
  private record Link(RowNode child, KeyEnd end, RowNode parent) {
    void addTo(DependencyGraph<Integer> letters) {
      if (child.change.deletes()) {
        letters.require(parent.letter, child.letter);
      } else {
        letters.require(child.letter, parent.letter);
      }
    }
  }

  public ReplayedCycles(TableStore store) {
    this.store = store;
  }

  /**
   * Returns the cycles among dead letters that foreign keys have refused, each as indexes into the
   * list. Of the dead letters of one row, only the first that is no true orphan takes part.
   */
  public List<List<Integer>> find(List<List<TableChange>> letters) {
    List<RowNode> nodes = nodesOf(letters);
    Set<Integer> excluded = orphans(nodes);
    Map<WaitingChange.RowId, Integer> firstOfRow = new HashMap<>();
    for (RowNode node : nodes) {
      WaitingChange.RowId row = node.change.row();
      if (row != null
          && !excluded.contains(node.letter)
          && firstOfRow.computeIfAbsent(row, first -> node.letter) != node.letter) {
        excluded.add(node.letter);
      }
    }
    DependencyGraph<Integer> graph = graphOf(letters);
    linksOf(nodes.stream().filter(node -> !excluded.contains(node.letter)).toList())
        .forEach(link -> link.addTo(graph));
    return graph.cycles();
  }

  /**
   * Orders the changes of one cycle for one transaction. Rows that are to be deleted first lose
   * their nullable keys, and new rows are first inserted without theirs. The other keys give the
   * order, unless they are deferred.
   */
  public List<TableChange> order(List<List<TableChange>> letters) {
    DependencyGraph<Integer> graph = graphOf(letters);
    Map<RowNode, List<KeyEnd>> nulled = new LinkedHashMap<>();
    for (Link link : linksOf(nodesOf(letters))) {
      if (link.end.key().deferred()) {
        continue;
      }
      if (CycleBreaker.withNulls(link.child.change, List.of(link.end)) == null) {
        link.addTo(graph);
      } else {
        nulled.computeIfAbsent(link.child, first -> new ArrayList<>()).add(link.end);
      }
    }
    List<TableChange> ordered = new ArrayList<>();
    Map<Integer, List<TableChange>> provisional = new LinkedHashMap<>();
    nulled.forEach(
        (node, ends) ->
            (node.change.deletes()
                    ? ordered
                    : provisional.computeIfAbsent(node.letter, first -> new ArrayList<>()))
                .add(requireNonNull(CycleBreaker.withNulls(node.change, ends))));
    graph
        .inOrder()
        .forEach(letter -> ordered.addAll(provisional.getOrDefault(letter, letters.get(letter))));
    provisional.keySet().forEach(letter -> ordered.addAll(letters.get(letter)));
    return ordered;
  }

  private static DependencyGraph<Integer> graphOf(List<?> letters) {
    return new DependencyGraph<>(IntStream.range(0, letters.size()).boxed().toList());
  }

  private static List<Link> linksOf(List<RowNode> nodes) {
    Map<Reference, RowNode> rows = new HashMap<>();
    nodes.forEach(node -> node.own.forEach(reference -> rows.putIfAbsent(reference, node)));
    List<Link> links = new ArrayList<>();
    for (RowNode child : nodes) {
      child.parents.forEach(
          (end, reference) -> {
            RowNode parent = rows.get(reference);
            if (parent != null && parent.letter != child.letter) {
              links.add(new Link(child, end, parent));
            }
          });
    }
    return links;
  }

  /** The dead letters that lack a parent which neither its table nor another of the rest has. */
  private Set<Integer> orphans(List<RowNode> nodes) {
    Map<Reference, Set<Integer>> waiting = missingParents(nodes);
    Map<Reference, Integer> brought = new HashMap<>();
    Map<Integer, List<Reference>> byLetter = new HashMap<>();
    for (RowNode node : nodes) {
      node.own.forEach(reference -> brought.merge(reference, 1, Integer::sum));
      byLetter.computeIfAbsent(node.letter, first -> new ArrayList<>()).addAll(node.own);
    }
    Deque<Reference> absent = new ArrayDeque<>(waiting.keySet());
    absent.removeIf(brought::containsKey);
    Set<Integer> orphans = new HashSet<>();
    while (!absent.isEmpty()) {
      for (int child : waiting.getOrDefault(absent.remove(), Set.of())) {
        if (orphans.add(child)) {
          requireNonNull(byLetter.get(child)).stream()
              .filter(reference -> brought.merge(reference, -1, Integer::sum) == 0)
              .forEach(absent::add);
        }
      }
    }
    return orphans;
  }

  /** The dead letters that refer to each parent that is not stored. */
  private Map<Reference, Set<Integer>> missingParents(List<RowNode> nodes) {
    Map<KeyEnd, List<RowNode>> children = new HashMap<>();
    for (RowNode node : nodes) {
      for (KeyEnd end : node.change.deletes() ? Set.<KeyEnd>of() : node.parents.keySet()) {
        children.computeIfAbsent(end, first -> new ArrayList<>()).add(node);
      }
    }
    Map<Reference, Set<Integer>> waiting = new HashMap<>();
    children.forEach(
        (end, ofKey) -> {
          List<Object[]> values =
              ofKey.stream().map(node -> end.valuesIn(node.change.change().row())).toList();
          store.foreignKeys().withoutParent(end.key(), values).stream()
              .mapToObj(ofKey::get)
              .forEach(
                  node ->
                      waiting
                          .computeIfAbsent(node.parents.get(end), first -> new HashSet<>())
                          .add(node.letter));
        });
    return waiting;
  }

  private List<RowNode> nodesOf(List<List<TableChange>> letters) {
    List<RowNode> nodes = new ArrayList<>();
    Map<TargetTable, List<RowNode>> deletes = new HashMap<>();
    for (int letter = 0; letter < letters.size(); letter++) {
      for (TableChange change : letters.get(letter)) {
        RowNode node =
            new RowNode(letter, WaitingChange.of(change, tiesOf(change.target().table())));
        nodes.add(node);
        if (!node.change.deletes()) {
          noteReferences(node, change.row(), change.shape());
        } else if (change.key() != null) {
          deletes.computeIfAbsent(change.target(), first -> new ArrayList<>()).add(node);
        }
      }
    }
    deletes.forEach(this::noteStoredReferences);
    return nodes;
  }

  private void noteStoredReferences(TargetTable target, List<RowNode> deletes) {
    Table table = target.table();
    BitSet columns = new BitSet();
    Stream.concat(tiesOf(table).toParents.stream(), tiesOf(table).fromChildren.stream())
        .filter(KeyEnd::cyclic)
        .forEach(end -> IntStream.of(end.columns()).forEach(columns::set));
    List<@Nullable Object[]> rows = new ArrayList<>();
    List<Object[]> keys = new ArrayList<>();
    for (RowNode delete : deletes) {
      @Nullable Object[] row = delete.change.change().row();
      rows.add(row);
      keys.add(target.key().stream().map(column -> requireNonNull(row[column])).toArray());
    }
    try {
      for (int column : columns.stream().filter(each -> !target.key().contains(each)).toArray()) {
        List<@Nullable Object> values =
            store.versions().storedValues(table, target.key(), column, keys);
        for (int i = 0; i < rows.size(); i++) {
          rows.get(i)[column] = values.get(i);
        }
      }
    } catch (MisconfigurationException e) {
      LOG.warn(
          "Cannot look for cycles among the deletes from {}: {}", table.name(), e.getMessage());
      return;
    }
    RowShape shape = new RowShape(columns, new BitSet(), new BitSet(), new BitSet());
    for (int i = 0; i < rows.size(); i++) {
      noteReferences(deletes.get(i), rows.get(i), shape);
    }
  }

  private static void noteReferences(RowNode node, @Nullable Object[] row, RowShape shape) {
    boolean deleted = node.change.deletes();
    for (KeyEnd end : node.change.ties().toParents) {
      Object parent = end.identityIn(row, shape);
      if (parent != null) {
        node.parents.put(end, new Reference(end.key(), parent, deleted));
      }
    }
    for (KeyEnd end : node.change.ties().fromChildren) {
      node.own.add(new Reference(end.key(), end.identityIn(row, shape), deleted));
    }
  }

  private TableTies tiesOf(Table table) {
    if (ties.find(table) == null) {
      ties.put(table, new TableTies(table, store.foreignKeys().around(table)));
    }
    return ties.get(table);
  }
}
