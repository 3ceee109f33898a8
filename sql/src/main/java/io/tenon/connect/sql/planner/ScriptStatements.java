package io.tenon.connect.sql.planner;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.script.FromItem;
import io.tenon.connect.sql.script.ScriptStatement;
import io.tenon.connect.sql.script.ScriptStatement.CreateRelation;
import io.tenon.connect.sql.script.ScriptStatement.InsertQuery;
import io.tenon.connect.sql.script.ScriptStatement.OnExisting;
import io.tenon.connect.sql.topic.WithClause;
import io.tenon.connect.sql.tree.Identifier;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A script's statements, with one for each name that it creates, and the name of each query. */
final class ScriptStatements {
  private final List<ScriptStatement> statements = new ArrayList<>();
  private final Map<String, Integer> positions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final IdentityHashMap<ScriptStatement, String> queries = new IdentityHashMap<>();

  ScriptStatements(List<ScriptStatement> script) {
    script.forEach(this::add);
    for (ScriptStatement statement : statements) {
      if (statement instanceof InsertQuery insert) {
        queries.put(insert, nameInsert(insert));
      } else if (statement instanceof CreateRelation create
          && create.query() != null
          && create.kind() != ScriptStatement.RelationKind.VIEW) {
        queries.put(create, create.name().value());
      }
    }
  }

  List<ScriptStatement> all() {
    return statements;
  }

  /** Returns the name of a statement that writes a query's rows. */
  String nameOf(ScriptStatement query) {
    return requireNonNull(queries.get(query));
  }

  List<String> queryNames() {
    return statements.stream().filter(queries::containsKey).map(this::nameOf).distinct().toList();
  }

  boolean creates(Identifier name) {
    return positions.containsKey(name.value());
  }

  /** Returns the INSERT statements, of a query or of values, whose target this is. */
  Stream<ScriptStatement> insertsInto(TopicRelation relation) {
    return statements.stream()
        .filter(
            each ->
                (each instanceof InsertQuery || each instanceof ScriptStatement.InsertValues)
                    && each.name().value().equalsIgnoreCase(relation.name()));
  }

  /** Applies OR REPLACE and IF NOT EXISTS. */
  private void add(ScriptStatement statement) {
    Integer earlier =
        statement instanceof CreateRelation
            ? positions.putIfAbsent(statement.name().value(), statements.size())
            : null;
    if (earlier == null) {
      statements.add(statement);
    } else if (((CreateRelation) statement).onExisting() == OnExisting.REPLACE) {
      statements.set(earlier, statement);
    } else if (((CreateRelation) statement).onExisting() == OnExisting.FAIL) {
      throw statement
          .name()
          .location()
          .semanticError("an earlier statement has created this name; choose another");
    }
  }

  private String nameInsert(InsertQuery insert) {
    String stated = WithClause.ofInsert(insert.name(), insert.properties()).text("QUERY_ID");
    if (stated != null) {
      return stated;
    }
    FromItem from = insert.query().from();
    while (from instanceof FromItem.Subquery subquery) {
      from = subquery.query().from();
    }
    String name =
        spelling(insert.name()) + "_from_" + spelling(((FromItem.NamedRelation) from).name());
    return IntStream.iterate(1, i -> i + 1)
        .mapToObj(i -> i == 1 ? name : name + "_" + i)
        .filter(each -> queries.values().stream().noneMatch(each::equalsIgnoreCase))
        .findFirst()
        .orElseThrow();
  }

  /** Returns a name as its CREATE statement spells it. */
  private String spelling(Identifier name) {
    Integer position = positions.get(name.value());
    return (position == null ? name : statements.get(position).name()).value();
  }
}
