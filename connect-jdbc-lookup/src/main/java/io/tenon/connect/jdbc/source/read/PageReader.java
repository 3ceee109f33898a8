package io.tenon.connect.jdbc.source.read;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.source.plan.ReadOrder;
import io.tenon.connect.jdbc.source.plan.SourceEnvironment;
import io.tenon.connect.jdbc.source.plan.TablePlan;
import io.tenon.connect.jdbc.source.table.SourceTable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table in its {@link ReadOrder} by keyset pagination, with one query for each page.
 *
 * <p>After the position (a, b) come first the rows with the same a and a greater b, and then the
 * rows with a greater a. The two groups are read by separate queries, since few databases can use
 * an index for the combined condition.
 */
public final class PageReader {
  private static final long MAX_BYTES_IN_MEMORY = 16L << 20;

  private final SourceEnvironment environment;
  private final ReadOrder order;
  private final SourceTable table;
  private final int[] columns;
  private final ColumnReader[] readers;
  private final int width;
  private final String select;
  private final String suffix;
  private final PageSize size;
  private List<Object> position = List.of();
  private @Nullable Object bound;

  /**
   * How many parts of the position the next query compares. It is negative once all rows have been
   * read.
   */
  private int depth = -1;

  private PageReader(
      SourceEnvironment environment, ReadOrder order, List<Integer> columns, String suffix) {
    this.environment = environment;
    this.order = order;
    table = order.table();
    width = columns.size();
    this.columns =
        Stream.concat(columns.stream(), order.parts().stream().map(ReadOrder.Part::column))
            .mapToInt(column -> column)
            .toArray();
    readers =
        Stream.concat(
                columns.stream()
                    .map(
                        column ->
                            environment.options().records().columnTypes().reader(table, column)),
                order.parts().stream().map(ReadOrder.Part::reader))
            .toArray(ColumnReader[]::new);
    // With no cursor, the suffix may be any clause and may use the table's own name, so it goes
    // inside a subquery.
    boolean inside = order.parts().isEmpty() && !suffix.isEmpty();
    String whole =
        table.id().isQuery()
            ? Queries.statement(environment.options().tables().query())
            : "SELECT * FROM " + table.readable().source();
    select =
        Stream.of(readers).map(ColumnReader::selected).collect(joining(", ", "SELECT ", " FROM "))
            + (inside ? Queries.subquery(whole + "\n" + suffix) : table.readable().source())
            + " t";
    this.suffix = inside ? "" : " " + suffix;
    size = new PageSize(environment.options());
  }

  /** A reader of every column, in the order of the cursor. */
  public static PageReader ofRows(TablePlan plan, SourceEnvironment environment) {
    List<Integer> all = IntStream.range(0, plan.table().columnCount()).boxed().toList();
    return new PageReader(environment, plan.order(), all, environment.options().pages().suffix());
  }

  /**
   * A reader of the columns of the records' key. Unless that is the primary key, the reader takes
   * all keys in one query, because pages could skip a row that an update moves between them.
   */
  public static PageReader ofKeys(TablePlan plan, SourceEnvironment environment) {
    SourceTable table = plan.table();
    List<Integer> key = plan.converter().keyColumns();
    boolean primary = Set.copyOf(key).equals(Set.copyOf(table.primaryKey()));
    return new PageReader(
        environment, primary ? ReadOrder.byKey(table) : ReadOrder.none(table), key, "");
  }

  /**
   * Starts reading the rows after a position.
   *
   * @param bound the upper bound of the order's first part, or null for none. A time is exclusive,
   *     and a number is inclusive
   */
  public void start(List<Object> after, @Nullable Object bound) {
    position = after;
    this.bound = bound;
    depth = after.size();
  }

  public boolean isReading() {
    return depth >= 0;
  }

  public int batchSize() {
    return size.batch();
  }

  /** The position of a page's row. */
  @SuppressWarnings("NullAway") // No query returns a row whose position holds a null.
  public List<Object> positionOf(@Nullable Object[] row) {
    return Arrays.asList(row).subList(width, row.length);
  }

  /**
   * Reads the next page, in a transaction that ends before this method returns. The reader's
   * position moves only in {@link #advancePast}, so the call can be retried.
   */
  public Page read(Connection connection) throws SQLException {
    SpillableRowBuffer buffer = new SpillableRowBuffer(MAX_BYTES_IN_MEMORY);
    try {
      environment.begin(connection);
      Page page;
      int limit = order.parts().isEmpty() ? 0 : size.limit();
      try (PreparedStatement statement = prepare(connection, limit)) {
        page = drain(statement, limit, buffer);
      }
      connection.setAutoCommit(true);
      return page;
    } catch (SQLException | RuntimeException e) {
      size.recordFailure();
      buffer.close();
      throw e;
    }
  }

  public void advancePast(Page page) {
    if (page.rows() > 0) {
      position = page.end();
    }
    if (!page.full()) {
      depth = depth > 1 ? depth - 1 : -1;
    } else if (page.rows() > 0) {
      depth = position.size();
    }
  }

  /** Checks that a page's statement is valid, by running it with a condition that no row meets. */
  public void dryRun(Connection connection) throws SQLException {
    String end =
        order.parts().isEmpty()
            ? ""
            : " ORDER BY " + order.lead().reader().name() + environment.polling().limit(1) + suffix;
    try (PreparedStatement statement =
        environment.polling().prepare(connection, select + " WHERE 1 = 0" + end)) {
      statement.execute();
    }
  }

  /** A limit of 0 means no limit. */
  private PreparedStatement prepare(Connection connection, int limit) throws SQLException {
    List<ReadOrder.Part> parts = order.parts();
    StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
    StringJoiner by = new StringJoiner(", ", " ORDER BY ", "").setEmptyValue("");
    for (int i = 0; i < parts.size(); i++) {
      String name = parts.get(i).reader().name();
      where.add(
          name
              + (i >= depth
                  ? " IS NOT NULL"
                  : (i == depth - 1 ? " > " : " = ") + parts.get(i).parameter()));
      if (i >= depth - 1) {
        by.add(name);
      }
    }
    if (bound != null) {
      where.add(
          order.lead().reader().name()
              + (order.lead().isTime() ? " < " : " <= ")
              + order.lead().parameter());
    }
    String limitClause = limit == 0 ? "" : environment.polling().limit(limit);
    PreparedStatement statement =
        environment.polling().prepare(connection, select + where + by + limitClause + suffix);
    for (int i = 0; i < depth; i++) {
      order.bind(statement, i + 1, parts.get(i), position.get(i));
    }
    if (bound != null) {
      order.bind(statement, depth + 1, order.lead(), bound);
    }
    // MariaDB's driver counts rows as the number of fetches times the current fetch size. The fetch
    // size grows while a page is read, so setMaxRows would end the result early. It is used only
    // where the statement has no LIMIT clause.
    statement.setMaxRows(limitClause.isEmpty() ? limit : 0);
    statement.setFetchSize(limit == 0 ? size.fetch() : Math.min(limit, size.fetch()));
    return statement;
  }

  private Page drain(PreparedStatement statement, int limit, SpillableRowBuffer buffer)
      throws SQLException {
    long began = environment.clock().nanoTime();
    try (ResultSet result = statement.executeQuery()) {
      long answered = environment.clock().nanoTime();
      long rows = 0;
      long bytes = 0;
      long beforeLastGroup = 0;
      List<Object> last = List.of();
      List<Object> endBeforeLastGroup = last;
      for (; result.next(); rows++) {
        @Nullable Object[] row = new Object[readers.length];
        long rowBytes = 0;
        for (int i = 0; i < row.length; i++) {
          row[i] = table.read(result, i + 1, columns[i], readers[i]);
          rowBytes += Long.BYTES + RecordSize.of(row[i]);
        }
        List<Object> own = positionOf(row);
        if (!order.unique() && !own.equals(last)) {
          beforeLastGroup = rows;
          endBeforeLastGroup = last;
        }
        last = own;
        buffer.add(row, rowBytes);
        bytes += rowBytes;
        size.recordRow(rowBytes);
        result.setFetchSize(limit == 0 ? size.fetch() : Math.min(limit, size.fetch()));
      }
      boolean full = limit > 0 && rows == limit;
      boolean cut = full && !order.unique();
      if (cut && beforeLastGroup == 0) {
        size.stretch();
      } else {
        size.recordPage(rows, bytes, answered - began, environment.clock().nanoTime() - answered);
      }
      return new Page(
          buffer, cut ? beforeLastGroup : rows, List.copyOf(cut ? endBeforeLastGroup : last), full);
    }
  }
}
