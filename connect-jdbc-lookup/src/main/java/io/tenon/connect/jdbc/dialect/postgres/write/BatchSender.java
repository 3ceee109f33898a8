package io.tenon.connect.jdbc.dialect.postgres.write;

import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.DescribedTables;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresTable;
import io.tenon.connect.jdbc.dialect.postgres.type.PostgresType;
import io.tenon.connect.jdbc.dialect.postgres.type.TypeFamily;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends each batch in the fastest way that gives the same result. */
final class BatchSender {
  /** For fewer rows than this, a staging table costs more than it saves. */
  private static final int MIN_STAGED_ROWS = 64;

  /** New rows get a statement of their own if they are at least this fraction of their batch. */
  private static final int MIN_NEW_FRACTION = 10;

  // Releases before 15.7 mishandled concurrent updates in MERGE. A table's own size means nothing
  // if its rows are in partitions, child tables or TimescaleDB's chunks, and MERGE may be refused
  // there too. Empty tables are excluded because a hypertable with no chunk yet looks like any
  // empty table.
  private static final String SUITS_MERGE =
      """
      SELECT current_setting('server_version_num')::int >= 150007 AND relkind = 'r'
        AND NOT relhassubclass AND pg_relation_size(oid) > 0
        AND pg_relation_size(oid) < 3 * pg_relation_size(?::regclass)
      FROM pg_class WHERE oid = ?::regclass
      """;

  private final StagingTables stagingTables = new StagingTables();
  private final DescribedTables<Optional<DuplicateSkipper>> skippers = new DescribedTables<>();

  void beginTransaction() {
    stagingTables.beginTransaction();
  }

  void write(Connection connection, PostgresTable table, StatementBatch batch) throws SQLException {
    Optional<DuplicateSkipper> skipper =
        batch.kind() == StatementBatch.Kind.INSERT_IF_ABSENT
            ? skipperOf(connection, table.table())
            : Optional.empty();
    if (skipper.isPresent()) {
      skipper.get().write(connection, batch, part -> sendUnstaged(connection, table, part));
    } else {
      send(connection, table, batch);
    }
  }

  private Optional<DuplicateSkipper> skipperOf(Connection connection, Table table)
      throws SQLException {
    if (skippers.find(table) == null) {
      skippers.put(table, DuplicateSkipper.of(connection, table.name()));
    }
    return skippers.get(table);
  }

  private static void sendUnstaged(Connection connection, PostgresTable table, StatementBatch batch)
      throws SQLException {
    BatchSql sql = new BatchSql(table, batch);
    if (isBulk(batch, sql)) {
      sendAsArrays(connection, table, batch, sql);
    } else {
      sendAsParameters(connection, table, batch, sql);
    }
  }

  /** The rows that are certain to be new are copied straight into the table. */
  private void send(Connection connection, PostgresTable table, StatementBatch batch)
      throws SQLException {
    BatchSql sql = new BatchSql(table, batch);
    List<TypeFamily> families =
        IntStream.of(sql.columns()).mapToObj(column -> table.types().get(column).family()).toList();
    int size = batch.rows().size();
    boolean mayCopy =
        isBulk(batch, sql) && table.supportsCopy() && !families.contains(TypeFamily.TEXT_FORM);
    int firstNew = mayCopy ? firstNewRow(connection, table, batch) : size;
    if (size - firstNew < Math.max(MIN_STAGED_ROWS, size / MIN_NEW_FRACTION)) {
      sendAsStatement(connection, table, batch, sql, families);
      return;
    } else if (firstNew > 0) {
      sendAsStatement(connection, table, batch.slice(0, firstNew), sql, families);
    }
    CopyStream.send(
        connection,
        table.table().name() + sql.columnList(),
        table,
        sql.columns(),
        batch.rows().slice(firstNew, size));
  }

  private void sendAsStatement(
      Connection connection,
      PostgresTable table,
      StatementBatch batch,
      BatchSql sql,
      List<TypeFamily> families)
      throws SQLException {
    long count;
    if (!isBulk(batch, sql)) {
      count = sendAsParameters(connection, table, batch, sql);
    } else if (table.allowsStaging()) {
      String stagingTable = stagingTables.emptyTable(connection, families);
      CopyStream.send(connection, stagingTable, table, sql.columns(), batch.rows());
      // Not prepared: the best plan depends on the sizes that the two tables have now.
      try (Statement statement = connection.createStatement()) {
        count =
            statement.executeUpdate(
                suitsMerge(connection, table, batch, stagingTable)
                    ? sql.mergeFromStagingTable(stagingTable)
                    : sql.fromStagingTable(stagingTable));
      }
    } else {
      count = sendAsArrays(connection, table, batch, sql);
    }
    if (batch.needsStoredRows() && count < batch.rows().size()) {
      throw SinkStatements.noStoredRow(batch);
    }
  }

  private static boolean isBulk(StatementBatch batch, BatchSql sql) {
    boolean oneStatementWillDo =
        switch (batch.order()) {
          case ANY -> true;
          // An INSERT processes its rows in order. An UPDATE processes them in the order of its
          // join.
          case KEPT -> !sql.updatesFirst();
          case ONE_BY_ONE -> false;
        };
    return oneStatementWillDo && batch.rows().size() >= MIN_STAGED_ROWS && sql.columns().length > 0;
  }

  /**
   * The index from which all rows are new. That includes the upserts whose keys lie above every
   * stored key of the batch's range, as is usual for a snapshot or a sequence. Inserting them costs
   * half as much. If another session inserts one of the keys meanwhile, the unique index fails the
   * transaction, and the retry finds that key stored.
   */
  private static int firstNewRow(Connection connection, PostgresTable table, StatementBatch batch)
      throws SQLException {
    StatementBatch.WholeKeys keys = batch.wholeKeys();
    if (batch.kind() != StatementBatch.Kind.UPSERT || keys == null || batch.needsStoredRows()) {
      return batch.kind() == StatementBatch.Kind.INSERT ? 0 : batch.rows().size();
    }
    int key = batch.key().get(0);
    PostgresType type = table.types().get(key);
    // The ORDER BY makes the planner use the key's index, however many rows it expects in the
    // range.
    String query =
        "SELECT %2$s FROM %1$s WHERE %2$s BETWEEN ?::%3$s AND ?::%3$s ORDER BY %2$s DESC LIMIT 1"
            .formatted(table.table().name(), table.column(key), type.name());
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      type.bind(statement, 1, keys.lowest());
      type.bind(statement, 2, keys.highest());
      try (ResultSet stored = statement.executeQuery()) {
        if (!stored.next()) {
          return 0;
        }
        // A timestamp is a whole number to the sink, but not to the driver.
        return type.family().isInteger() ? keys.firstAbove(stored.getLong(1)) : batch.rows().size();
      }
    }
  }

  /**
   * ON CONFLICT searches the index and locks each row before it updates that row. For a batch that
   * rewrites much of its table, the single join of MERGE is a quarter cheaper. If another session
   * inserts one of the keys meanwhile, the transaction fails, and the retry finds the row.
   */
  private static boolean suitsMerge(
      Connection connection, PostgresTable table, StatementBatch batch, String stagingTable)
      throws SQLException {
    return batch.kind() == StatementBatch.Kind.UPSERT
        && batch.order() == StatementBatch.Order.ANY
        && batch.shape().unchanged().isEmpty()
        && table.supportsCopy()
        && Queries.queryOne(
            connection, SUITS_MERGE, row -> row.getBoolean(1), stagingTable, table.table().name());
  }

  /** Runs a statement for each row, with many rows in each round trip. */
  private static long sendAsParameters(
      Connection connection, PostgresTable table, StatementBatch batch, BatchSql sql)
      throws SQLException {
    int[] columns = sql.columns();
    Queries.RowBinder<@Nullable Object[]> binder =
        (statement, row) -> {
          for (int i = 0; i < columns.length; i++) {
            table.types().get(columns[i]).bind(statement, i + 1, row[columns[i]]);
          }
        };
    return IntStream.of(
            Queries.updateEach(
                connection,
                sql.fromParameters(),
                batch.rows().size(),
                batch.rows()::assemble,
                binder))
        .sum();
  }

  /** Sends the rows as arrays in one statement, for when a staging table cannot be used. */
  private static long sendAsArrays(
      Connection connection, PostgresTable table, StatementBatch batch, BatchSql sql)
      throws SQLException {
    int[] columns = sql.columns();
    @Nullable String[][] texts = new String[columns.length][batch.rows().size()];
    for (int index = 0; index < batch.rows().size(); index++) {
      @Nullable Object[] row = batch.rows().assemble(index);
      for (int i = 0; i < columns.length; i++) {
        Object value = row[columns[i]];
        texts[i][index] = value == null ? null : table.types().get(columns[i]).family().text(value);
      }
    }
    return Queries.update(connection, sql.fromArrays(), Stream.of(texts).toArray());
  }
}
