package io.tenon.connect.sql.script;

import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.Identifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement of a script. {@code CREATE TYPE} has no node, because the parser applies it. */
public sealed interface ScriptStatement {
  /** The stream, table or view that the statement creates or inserts into. */
  Identifier name();

  /** What a CREATE statement makes. */
  enum RelationKind {
    STREAM,
    TABLE,
    VIEW
  }

  /** What a CREATE statement does if an earlier statement has taken its name. */
  enum OnExisting {
    FAIL,
    REPLACE,
    KEEP
  }

  /**
   * {@code CREATE kind name [(columns)] [WITH (properties)] [AS query]}.
   *
   * @param isReadOnly whether it is written {@code CREATE SOURCE}
   */
  record CreateRelation(
      Identifier name,
      RelationKind kind,
      OnExisting onExisting,
      boolean isReadOnly,
      List<ColumnDefinition> columns,
      List<WithProperty> properties,
      @Nullable ScriptQuery query)
      implements ScriptStatement {
    /** Returns the same statement with other columns and properties. */
    public CreateRelation with(
        List<ColumnDefinition> newColumns, List<WithProperty> newProperties) {
      return new CreateRelation(
          name, kind, onExisting, isReadOnly, newColumns, newProperties, query);
    }
  }

  /**
   * A SELECT on its own, in a script that is only tried. The first is named {@code SELECT}, the
   * second {@code SELECT_2}, and so on.
   */
  record BareQuery(Identifier name, ScriptQuery query) implements ScriptStatement {}

  /** {@code INSERT INTO name [WITH (properties)] query}. */
  record InsertQuery(Identifier name, List<WithProperty> properties, ScriptQuery query)
      implements ScriptStatement {}

  /** {@code INSERT INTO name [(columns)] VALUES rows}. */
  record InsertValues(Identifier name, List<Identifier> columns, List<List<Expression>> rows)
      implements ScriptStatement {}
}
