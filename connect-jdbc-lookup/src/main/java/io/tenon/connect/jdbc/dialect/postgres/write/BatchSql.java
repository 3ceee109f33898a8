package io.tenon.connect.jdbc.dialect.postgres.write;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.jdbc.dialect.SetClause;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresTable;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Builds the single statement that writes a batch. The statement reads its rows from a relation
 * {@code s}, which is a staging table, a set of arrays or one row of parameters. So every way of
 * sending the rows has the same effect.
 */
final class BatchSql {
  private final PostgresTable table;
  private final StatementBatch batch;
  private final int[] columns;
  private final String target;

  BatchSql(PostgresTable table, StatementBatch batch) {
    this.table = table;
    this.batch = batch;
    this.columns = batch.shape().written().stream().toArray();
    this.target = table.table().name() + " AS t";
  }

  /** The columns that are sent, in order. */
  int[] columns() {
    return columns;
  }

  String columnList() {
    return IntStream.of(columns).mapToObj(table::column).collect(joining(", ", " (", ")"));
  }

  String fromParameters() {
    return statement("SELECT " + casts(i -> "?"));
  }

  /** The statement has one parameter for each column, which is an array of text. */
  String fromArrays() {
    return fromStagingTable(
        IntStream.range(0, columns.length)
                .mapToObj(i -> "?::text[]")
                .collect(joining(", ", "unnest(", ")"))
            + IntStream.range(0, columns.length)
                .mapToObj(i -> "c" + i)
                .collect(joining(", ", " AS u(", ")")));
  }

  String fromStagingTable(String stagingTable) {
    if (batch.kind() == StatementBatch.Kind.DELETE
        && columns.length == 1
        && table.types().get(columns[0]).element() == null) {
      // ANY makes one sorted scan of the index, whereas a join would often scan the whole table.
      return "DELETE FROM "
          + target
          + " WHERE "
          + table.equality(columns[0], "ANY (ARRAY(" + select(stagingTable) + "))");
    }
    return statement(select(stagingTable));
  }

  /**
   * An upsert as one join, for PostgreSQL 15 and later. It processes the rows in no particular
   * order.
   */
  String mergeFromStagingTable(String stagingTable) {
    String assignments = assignments(this::source, false);
    return "MERGE INTO "
        + target
        + " USING ("
        + select(stagingTable)
        + ") s ON "
        + keyMatch()
        + (assignments.isEmpty()
            ? ""
            : " WHEN MATCHED"
                + versionCondition(" AND ", this::source)
                + " THEN UPDATE SET "
                + assignments)
        + " WHEN NOT MATCHED THEN INSERT"
        + columnList()
        + " OVERRIDING SYSTEM VALUE VALUES (s.*)";
  }

  /**
   * Whether the statement starts with an UPDATE. An upsert needs one where ON CONFLICT alone would
   * go wrong. ON CONFLICT first builds and checks a new row, with defaults for the omitted columns.
   * So it refuses a partial update that omits a NOT NULL column, uses up sequence values, and
   * checks a value that is to be added as if it were the total. It also misses a row that is in a
   * child table.
   */
  boolean updatesFirst() {
    List<Column> all = table.table().columns();
    if (batch.kind() != StatementBatch.Kind.UPSERT) {
      return batch.kind() == StatementBatch.Kind.UPDATE;
    }
    return (table.hasChildren()
        || !table.supportsOnConflict()
        || !batch.shape().keptIfNull().isEmpty()
        || !batch.mergeSpec().functions().isEmpty()
        || IntStream.range(0, all.size())
            .anyMatch(i -> !all.get(i).computed() && !batch.shape().written().get(i)));
  }

  /**
   * The LIMIT removes no rows. It tells the planner, which has no statistics for the staging table,
   * how many rows there are.
   */
  private String select(String stagingTable) {
    return "SELECT "
        + casts(i -> "c" + i)
        + " FROM "
        + stagingTable
        + " LIMIT "
        + batch.rows().size();
  }

  private String statement(String source) {
    String with = "WITH s AS (" + source + ") ";
    return switch (batch.kind()) {
      // No WITH clause is used here, because a rule on the table would not allow one.
      case INSERT -> insert("(" + source + ") s");
      case INSERT_IF_ABSENT -> with + insert("s") + " ON CONFLICT DO NOTHING";
      case DELETE ->
          with
              + "DELETE FROM "
              + target
              + " USING s WHERE "
              + keyMatch()
              + versionCondition(" AND ", this::source);
      case TRUNCATE ->
          columns.length == 0
              ? "DELETE FROM " + target
              : with
                  + "DELETE FROM "
                  + target
                  + " USING s"
                  + versionCondition(" WHERE ", this::source);
      case UPDATE -> with + update(false);
      case UPSERT -> with + upsert();
    };
  }

  /**
   * If {@code counted}, the update count includes stored rows with a newer version, which stay
   * unchanged.
   */
  private String update(boolean counted) {
    String assignments = assignments(this::source, counted);
    // If there is nothing to set, a column is set to itself, so that the update count still shows
    // whether the row exists.
    String same =
        table.column(
            batch.shape().unchanged().isEmpty()
                ? batch.key().get(0)
                : batch.shape().unchanged().nextSetBit(0));
    return "UPDATE "
        + target
        + " SET "
        + (assignments.isEmpty() ? same + " = t." + same : assignments)
        + " FROM s WHERE "
        + keyMatch()
        + (counted ? "" : versionCondition(" AND ", this::source));
  }

  private String upsert() {
    if (batch.needsStoredRows()) {
      return update(true);
    }
    IntFunction<String> excluded = column -> "EXCLUDED." + table.column(column);
    boolean assigns = !assignments(excluded, false).isEmpty();
    String onConflict =
        batch.key().stream().map(table::column).collect(joining(", ", " ON CONFLICT (", ") DO "))
            + (assigns
                ? "UPDATE SET "
                    + assignments(excluded, false)
                    + versionCondition(" WHERE ", excluded)
                : "NOTHING");
    if (!updatesFirst()) {
      return insert("s") + onConflict;
    }
    // ON CONFLICT is still needed for a row that another session inserts meanwhile.
    return (assigns ? ", updated AS (" + update(false) + ") " : "")
        + insert("s")
        + " WHERE NOT EXISTS (SELECT FROM "
        + target
        + " WHERE "
        + keyMatch()
        + ")"
        + (table.supportsOnConflict() ? onConflict : "");
  }

  private String insert(String from) {
    String list = columns.length == 0 ? "" : columnList();
    return "INSERT INTO "
        + target
        + list
        + " OVERRIDING SYSTEM VALUE SELECT "
        + (columns.length == 0 ? "" : "*")
        + " FROM "
        + from;
  }

  private String assignments(IntFunction<String> incoming, boolean guarded) {
    Map<Integer, String> values = setClause(incoming).values(guarded);
    values.keySet().removeIf(table.identityColumns()::get);
    return SetClause.assignments(values, table::column);
  }

  private String versionCondition(String keyword, IntFunction<String> incoming) {
    return setClause(incoming).versionCondition().map(condition -> keyword + condition).orElse("");
  }

  private SetClause setClause(IntFunction<String> incoming) {
    return new SetClause(
        batch, column -> "t." + table.column(column), incoming, SetClause.Sum.PLAIN);
  }

  private String keyMatch() {
    return batch.key().stream()
        .map(column -> table.equality(column, source(column)))
        .collect(joining(" AND "));
  }

  private String source(int column) {
    return "s." + table.column(column);
  }

  private String casts(IntFunction<String> value) {
    return IntStream.range(0, columns.length)
        .mapToObj(
            i ->
                value.apply(i)
                    + "::"
                    + table.types().get(columns[i]).name()
                    + " AS "
                    + table.column(columns[i]))
        .collect(joining(", "));
  }
}
