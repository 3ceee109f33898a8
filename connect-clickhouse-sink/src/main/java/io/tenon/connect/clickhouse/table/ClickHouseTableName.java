package io.tenon.connect.clickhouse.table;

import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.TableName;
import java.util.List;

/** A table's database and name. */
public record ClickHouseTableName(String database, String table) {
  public static ClickHouseTableName of(TableName name, String usualDatabase) {
    List<String> parts = name.parts();
    if (parts.size() > 2) {
      throw new MisconfigurationException(
          name + " has more parts than database.table; put a name with dots in double quotes");
    }
    return new ClickHouseTableName(
        parts.size() == 2 ? parts.get(0) : usualDatabase, parts.get(parts.size() - 1));
  }

  public String sql() {
    return ClickHouseSyntax.name(database) + "." + ClickHouseSyntax.name(table);
  }

  @Override
  public String toString() {
    return new TableName(List.of(database, table)).toString();
  }
}
