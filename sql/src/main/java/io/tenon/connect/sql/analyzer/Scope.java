package io.tenon.connect.sql.analyzer;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.text.Names;
import io.tenon.connect.sql.tree.AllColumns;
import io.tenon.connect.sql.tree.ColumnReference;
import io.tenon.connect.sql.tree.Identifier;
import io.tenon.connect.sql.tree.NodeLocation;
import io.tenon.connect.sql.type.DataType;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The relations that an expression may read. A relation's index here is the index of its record in
 * the {@code EvaluationContext}. If there are several relations, each must have a name.
 */
public record Scope(List<ScopedRelation> relations) {
  public static Scope of(ScopedRelation... relations) {
    return new Scope(List.of(relations));
  }

  /** Returns a scope of one relation with no schema, which reveals the errors of any record. */
  public static Scope schemaless(List<String> relationNames) {
    return of(new ScopedRelation(relationNames, DataType.ANY, DataType.ANY));
  }

  boolean hasRelation(Identifier name) {
    return relations.stream().anyMatch(relation -> relation.isNamed(name));
  }

  /**
   * Returns the index of the relation that a column belongs to. An unqualified name must be
   * possible in exactly one relation. A lone relation is always the answer, and itself reports a
   * column that it lacks.
   */
  int resolve(ColumnReference column) {
    if (column.qualifier() != null) {
      return resolve(column.qualifier());
    } else if (relations.size() == 1) {
      return 0;
    }
    String name = column.name().value();
    boolean isPseudo = PseudoColumn.of(column) != null;
    return single(
        relation -> isPseudo || relation.mayHave(name),
        column.location(),
        "no relation has a column " + Names.quote(name));
  }

  /** Returns the index of the relation whose whole row a star stands for. */
  int resolve(AllColumns star) {
    return star.qualifier() == null
        ? single(relation -> true, star.location(), "there is no relation")
        : resolve(star.qualifier());
  }

  private int resolve(Identifier qualifier) {
    return single(
        relation -> relation.isNamed(qualifier),
        qualifier.location(),
        "there is no relation " + Names.quote(qualifier.value()));
  }

  private int single(Predicate<ScopedRelation> test, NodeLocation location, String problemIfNone) {
    int[] matches =
        IntStream.range(0, relations.size()).filter(i -> test.test(relations.get(i))).toArray();
    if (matches.length == 0) {
      throw location.semanticError(problemIfNone);
    } else if (matches.length > 1) {
      throw location.semanticError(
          "it is ambiguous; qualify the column with "
              + IntStream.of(matches)
                  .mapToObj(i -> relations.get(i).displayName())
                  .collect(joining(" or ")));
    }
    return matches[0];
  }
}
