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
 * The one statement that takes a step. It reads its rows from a relation {@code s}, which is either
 * a staging table or a row of parameters, so that both ways of sending them mean the same.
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

  /** Takes an array of text for each column. */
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
      // One sorted pass through the index, where a join would often scan the table.
      return "DELETE FROM "
          + target
          + " WHERE "
          + table.equality(columns[0], "ANY (ARRAY(" + select(stagingTable) + "))");
    }
    return statement(select(stagingTable));
  }

  /** An upsert as one join, for PostgreSQL 15 and later. It takes the rows in any order. */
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
   * Whether an upsert updates before it inserts. ON CONFLICT alone would first check a row made of
   * defaults for the columns left out, and so refuse a partial update of a NOT NULL column's row,
   * and use up a sequence's values. It would also check a debit as if it were the balance, and miss
   * a row that is in a child table.
   */
  boolean updatesFirst() {
    List<Column> all = table.table().columns();
    if (batch.kind() != StatementBatch.Kind.UPSERT) {
      return batch.kind() == StatementBatch.Kind.UPDATE;
    }
    return (table.hasChildren()
        || !batch.shape().keptIfNull().isEmpty()
        || !batch.mergeSpec().functions().isEmpty()
        || IntStream.range(0, all.size())
            .anyMatch(i -> !all.get(i).computed() && !batch.shape().written().get(i)));
  }

  /**
   * The limit cuts nothing. It tells the planner, which has no statistics, how few the rows are.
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
      // With no WITH, which a rule on the table would not allow.
      case INSERT -> insert("(" + source + ") s");
      case INSERT_IF_ABSENT -> with + insert("s") + " ON CONFLICT DO NOTHING";
      case DELETE ->
          with
              + "DELETE FROM "
              + target
              + " USING s WHERE "
              + keyMatch()
              + versionCondition(" AND ", this::source);
      case UPDATE -> with + update(false);
      case UPSERT -> with + upsert();
    };
  }

  /** With {@code counted}, it finds each row that is there, even one whose version is newer. */
  private String update(boolean counted) {
    String assignments = assignments(this::source, counted);
    // With nothing to set, a column is set to itself, for the sake of the count.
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
    // ON CONFLICT stays, for a row that another session inserts meanwhile.
    return (assigns ? ", updated AS (" + update(false) + ") " : "")
        + insert("s")
        + " WHERE NOT EXISTS (SELECT FROM "
        + target
        + " WHERE "
        + keyMatch()
        + ")"
        + onConflict;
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
