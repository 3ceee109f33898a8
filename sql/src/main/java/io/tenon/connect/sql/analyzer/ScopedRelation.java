package io.tenon.connect.sql.analyzer;

import io.tenon.connect.sql.eval.FieldAccess;
import io.tenon.connect.sql.tree.Identifier;
import io.tenon.connect.sql.type.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A relation whose columns an expression may read. They are the fields of a record's row and key.
 *
 * @param names the name and the alias that FROM gives it, either of which may qualify a column
 * @param row null if only the key can be read, as in a delete
 */
public record ScopedRelation(List<String> names, DataType key, @Nullable DataType row) {
  boolean isNamed(Identifier qualifier) {
    return names.stream().anyMatch(qualifier.value()::equalsIgnoreCase);
  }

  /** A row or a key that has no schema, or is a map, may have any column. */
  boolean mayHave(String column) {
    return mayHave(key, column) || (row != null && mayHave(row, column));
  }

  /** Returns the alias, or else the name, for error messages. */
  String displayName() {
    return names.get(names.size() - 1);
  }

  private static boolean mayHave(DataType type, String column) {
    return switch (type.kind()) {
      case ANY, MAP -> true;
      case STRUCT -> FieldAccess.names(type).stream().anyMatch(column::equalsIgnoreCase);
      default -> false;
    };
  }
}
