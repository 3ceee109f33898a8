package io.tenon.connect.jdbc.dialect.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.SetClause;
import io.tenon.connect.jdbc.dialect.base.BaseTable;
import io.tenon.connect.jdbc.dialect.base.DialectParts;
import io.tenon.connect.jdbc.dialect.base.RowSender;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends many rows in each statement wherever that gives the same result as a statement for each
 * row.
 */
record MySqlSender(ErrorClassifier classifier) implements DialectParts.Sender {
  private static final int ROWS_IN_A_STATEMENT = 1000;
  private static final long BYTES_IN_A_STATEMENT = 4 << 20;

  /**
   * Enough bytes for a value that is not text, or for the quotes and the comma around a text value.
   */
  private static final int BYTES_OF_A_VALUE = 80;

  @Override
  public void send(Connection connection, BaseTable table, StatementBatch batch)
      throws SQLException {
    long packet =
        Queries.queryOne(connection, "SELECT @@max_allowed_packet", row -> row.getLong(1));
    String name = table.table().name();
    int[] written = batch.shape().written().stream().toArray();
    String insert = "INSERT INTO " + name + " (" + table.list(IntStream.of(written)) + ") VALUES ";
    String first = table.column(batch.key().isEmpty() ? 0 : batch.key().get(0));
    RowSender oneByOne = new RowSender(connection, table, batch, SetClause.Sum.PLAIN);
    switch (batch.kind()) {
      case INSERT -> sendInParts(connection, table, batch, insert, "", packet);
      // INSERT IGNORE is not used, because it would also truncate strings and clamp numbers.
      case INSERT_IF_ABSENT ->
          sendInParts(
              connection,
              table,
              batch,
              insert,
              " ON DUPLICATE KEY UPDATE " + first + " = " + first,
              packet);
      case DELETE -> {
        if (batch.order() == StatementBatch.Order.ANY && written.length == batch.key().size()) {
          sendInParts(
              connection,
              table,
              batch,
              "DELETE FROM " + name + " WHERE (" + table.list(IntStream.of(written)) + ") IN (",
              ")",
              packet);
        } else {
          oneByOne.delete();
        }
      }
      case TRUNCATE -> truncate(table, oneByOne);
      case UPSERT, UPDATE -> {
        if (suitsOnDuplicateKey(batch)) {
          sendInParts(connection, table, batch, insert, onDuplicateKey(table, batch), packet);
        } else {
          batch.rows().forEach(row -> size(row, packet - 2L * insert.length()));
          oneByOne.write(classifier);
        }
      }
    }
  }

  /**
   * Whether the batch can use ON DUPLICATE KEY UPDATE. That clause first checks each row as if it
   * were new, and it fires on any unique key. Both quirks can only fail the statement, and never
   * change the wrong row. The batch is then bisected, and a single row goes through {@link
   * RowSender}. Tables with triggers are excluded, because an insert trigger would also change rows
   * that are only updated.
   */
  private static boolean suitsOnDuplicateKey(StatementBatch batch) {
    List<Column> columns = batch.table().columns();
    RowShape shape = batch.shape();
    return batch.kind() == StatementBatch.Kind.UPSERT
        && batch.rows().size() > 1
        && !batch.table().rowsInteract()
        && batch.mergeSpec().functions().isEmpty()
        && shape.unchanged().isEmpty()
        && IntStream.range(0, columns.size())
            .filter(i -> !shape.written().get(i) || shape.keptIfNull().get(i))
            .mapToObj(columns::get)
            .allMatch(column -> column.nullable() || column.hasDefault() || column.computed());
  }

  /**
   * If the duplicate is a row with another key, the subquery returns two rows, which fails the
   * statement.
   */
  private static String onDuplicateKey(BaseTable table, StatementBatch batch) {
    IntFunction<String> incoming = column -> "VALUES(" + table.column(column) + ")";
    String first = table.column(batch.key().get(0));
    String sameKey =
        batch.key().stream()
            .map(column -> table.column(column) + " = " + incoming.apply(column))
            .collect(joining(" AND "));
    StringJoiner set = new StringJoiner(", ", " ON DUPLICATE KEY UPDATE ", "");
    set.add(
        first
            + " = IF("
            + sameKey
            + ", "
            + first
            + ", (SELECT "
            + first
            + " UNION ALL SELECT "
            + first
            + "))");
    new SetClause(batch, table::column, incoming, SetClause.Sum.PLAIN)
        .values(true)
        .forEach((column, value) -> set.add(table.column(column) + " = " + value));
    return set.toString();
  }

  private static void sendInParts(
      Connection connection,
      BaseTable table,
      StatementBatch batch,
      String before,
      String after,
      long packet)
      throws SQLException {
    int[] columns = batch.shape().written().stream().toArray();
    String tuple = "(" + String.join(",", Collections.nCopies(columns.length, "?")) + ")";
    long room = packet - 4L * (before.length() + after.length());
    List<@Nullable Object[]> part = new ArrayList<>();
    long bytes = 0;
    for (int index = 0; index <= batch.rows().size(); index++) {
      @Nullable Object @Nullable [] row =
          index < batch.rows().size() ? batch.rows().assemble(index) : null;
      long size = row == null ? 0 : size(row, room);
      if (!part.isEmpty()
          && (row == null
              || part.size() == ROWS_IN_A_STATEMENT
              || bytes + size > Math.min(room, BYTES_IN_A_STATEMENT))) {
        run(
            connection,
            table,
            before + String.join(",", Collections.nCopies(part.size(), tuple)) + after,
            columns,
            part);
        part.clear();
        bytes = 0;
      }
      if (row != null) {
        part.add(row);
        bytes += size;
      }
    }
  }

  private static void run(
      Connection connection,
      BaseTable table,
      String sql,
      int[] columns,
      List<@Nullable Object[]> rows)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      int parameter = 0;
      for (@Nullable Object[] row : rows) {
        for (int column : columns) {
          table.bind(statement, ++parameter, column, row[column]);
        }
      }
      statement.executeUpdate();
    }
  }

  /**
   * Returns an upper bound on the row's bytes in a statement, and refuses a row that does not fit.
   * The server would close the connection on a statement that is too long.
   */
  private static long size(@Nullable Object[] row, long room) {
    long max = 0;
    for (Object value : row) {
      max +=
          BYTES_OF_A_VALUE
              + (value instanceof String text
                  ? 3L * text.length()
                  : value instanceof byte[] raw ? 2L * raw.length : 0);
    }
    long size = max <= room ? max : Stream.of(row).mapToLong(MySqlSender::exactSize).sum();
    if (size > room) {
      throw new BadRecordException(
          "the row takes "
              + size
              + " bytes, and the server's max_allowed_packet leaves room for "
              + room);
    }
    return size;
  }

  private static long exactSize(@Nullable Object value) {
    byte[] bytes =
        value instanceof String text
            ? text.getBytes(UTF_8)
            : value instanceof byte[] raw ? raw : new byte[0];
    return BYTES_OF_A_VALUE
        + bytes.length
        + IntStream.range(0, bytes.length).filter(i -> "\0'\"\\".indexOf(bytes[i]) >= 0).count();
  }

  /**
   * InnoDB checks a foreign key after each row. So the rows of a table that refers to itself go in
   * rounds, each of which leaves the rows that still have children. The last statement reports what
   * remains.
   */
  private static void truncate(BaseTable table, RowSender sender) throws SQLException {
    boolean more = table.table().relatedTables().contains(table.table().name());
    while (more) {
      more = sender.deleteAll("DELETE IGNORE") > 0;
    }
    sender.truncate();
  }
}
