package io.tenon.connect.clickhouse.sink;

import io.tenon.connect.clickhouse.connection.Sql;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.TableName;
import java.util.List;

/** A table's database and name. */
record QualifiedName(String database, String table) {
  static QualifiedName of(TableName name, String usualDatabase) {
    List<String> parts = name.parts();
    if (parts.size() > 2) {
      throw new MisconfigurationException(
          name + " has more parts than database.table; put a name with dots in double quotes");
    }
    return new QualifiedName(
        parts.size() == 2 ? parts.get(0) : usualDatabase, parts.get(parts.size() - 1));
  }

  String sql() {
    return Sql.name(database) + "." + Sql.name(table);
  }

  @Override
  public String toString() {
    return new TableName(List.of(database, table)).toString();
  }
}
