package io.tenon.connect.sql.script;

import io.tenon.connect.sql.tree.Identifier;
import io.tenon.connect.sql.tree.NodeLocation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a FROM clause reads. */
public sealed interface FromItem {
  /** The names that may qualify its columns. */
  List<String> qualifiers();

  NodeLocation location();

  /** A stream, a table or a view. */
  record NamedRelation(Identifier name, @Nullable Identifier alias) implements FromItem {
    @Override
    public List<String> qualifiers() {
      return alias == null ? List.of(name.value()) : List.of(name.value(), alias.value());
    }

    @Override
    public NodeLocation location() {
      return name.location();
    }
  }

  /** A SELECT in parentheses. */
  record Subquery(ScriptQuery query, @Nullable Identifier alias) implements FromItem {
    @Override
    public List<String> qualifiers() {
      return alias == null ? List.of() : List.of(alias.value());
    }

    @Override
    public NodeLocation location() {
      return query.location();
    }
  }
}
