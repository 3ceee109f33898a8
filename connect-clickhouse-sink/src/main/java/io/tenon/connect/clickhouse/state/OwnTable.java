package io.tenon.connect.clickhouse.state;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.table.ClickHouseTableName;
import io.tenon.connect.clickhouse.table.SystemTables;
import io.tenon.connect.clickhouse.types.RowBinary;
import io.tenon.connect.core.failure.MisconfigurationException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A table of the sink's own, which is created when it is first used. A statement that the server
 * refuses fails with what an administrator can do. Any thread may use it, with its own session.
 */
final class OwnTable {
  private static final int IDS_IN_A_QUERY = 2_000;

  private final ClickHouseTableName name;
  private final String user;
  private final String neededBy;
  private final Supplier<String> definition;
  private final Runnable beforeCreating;

  private volatile boolean prepared;

  /** The check before creating throws if the table must not be created. */
  OwnTable(
      ClickHouseTableName name,
      String user,
      String neededBy,
      Supplier<String> definition,
      Runnable beforeCreating) {
    this.name = name;
    this.user = user;
    this.neededBy = neededBy;
    this.definition = definition;
    this.beforeCreating = beforeCreating;
  }

  /** The start of an insert's body, for columns that are each given as a name and a type. */
  static RowBinary header(List<String> columns) {
    RowBinary out = new RowBinary();
    out.length(columns.size());
    columns.forEach(column -> out.text(column.substring(0, column.indexOf(' '))));
    columns.forEach(column -> out.text(column.substring(column.indexOf(' ') + 1)));
    return out;
  }

  /** A condition that the column has one of these texts. */
  static String isAnyOf(String column, List<String> texts) {
    return texts.stream()
        .map(ClickHouseSyntax::literal)
        .collect(joining(", ", column + " IN (", ")"));
  }

  List<List<String>> execute(ClickHouseSession session, String sql, Map<String, String> settings) {
    List<List<String>> rows = new ArrayList<>();
    use(session, () -> rows.addAll(session.execute(sql, settings, null)));
    return rows;
  }

  /** Selects the rows of these IDs that meet the condition, with a query for each 2,000 IDs. */
  List<List<String>> select(
      ClickHouseSession session,
      String columns,
      Collection<String> ids,
      String condition,
      Map<String, String> settings) {
    List<String> all = List.copyOf(ids);
    List<List<String>> rows = new ArrayList<>();
    for (int first = 0; first < all.size(); first += IDS_IN_A_QUERY) {
      List<String> some = all.subList(first, Math.min(all.size(), first + IDS_IN_A_QUERY));
      String query =
          "SELECT %s FROM %s WHERE %s AND %s"
              .formatted(columns, name.sql(), isAnyOf("id", some), condition);
      rows.addAll(execute(session, query, settings));
    }
    return rows;
  }

  /** Runs statements that need the table. */
  void use(ClickHouseSession session, Runnable statements) {
    try {
      if (!prepared && new SystemTables(session).read(name) == null) {
        beforeCreating.run();
        session.execute(definition.get());
      }
      prepared = true;
      statements.run();
    } catch (MisconfigurationException e) {
      throw new MisconfigurationException(advice(e), e);
    }
  }

  String advice(RuntimeException failure) {
    return "%s needs the table %s: %s. Have an administrator run: %s; GRANT SELECT, INSERT ON %s TO %s"
        .formatted(
            neededBy,
            name,
            failure.getMessage(),
            definition.get(),
            name.sql(),
            ClickHouseSyntax.name(user));
  }
}
