package io.tenon.connect.clickhouse.insert;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.clickhouse.table.TableMetadata;
import io.tenon.connect.core.table.StaleFlag;
import io.tenon.connect.core.table.Table;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Applies a truncate by adding a delete row for each live row that it outranks. Unlike {@code
 * TRUNCATE TABLE}, that spares the rows that came later, however often and however late it is run.
 * It also keeps a replay from bringing rows back, and shows the deletes to materialized views.
 */
public final class TruncateStatement {
  private TruncateStatement() {}

  /** The version is coerced for the table's version column. */
  public static String of(ClickHouseTable table, Object version) {
    Table.Versioning versioning = requireNonNull(table.table().versioning());
    List<TableMetadata.Field> fields = table.stored().columns();
    IntFunction<String> name = column -> ClickHouseSyntax.name(fields.get(column).name());
    String identity = versioning.identity().stream().map(name::apply).collect(joining(", "));
    String stored = name.apply(versioning.version());
    String type = fields.get(versioning.version()).type();
    // A time is coerced to its number of ticks. Its deletes keep each row's own version, and win
    // the tie by coming later.
    boolean isTime = type.startsWith("Date");
    String bound = "CAST('" + version + "' AS " + (isTime ? "Int64" : type) + ")";
    // A delete that looked stale would be removed, and could uncover the row that it deletes.
    int staleFlag = StaleFlag.indexIn(table.table());
    String flags =
        name.apply(versioning.deleted()) + (staleFlag < 0 ? "" : ", " + name.apply(staleFlag));
    String target = table.stored().name().sql();
    return "INSERT INTO "
        + target
        + " ("
        + String.join(", ", identity, stored, flags)
        + ") SELECT "
        + String.join(", ", identity, isTime ? stored : bound, staleFlag < 0 ? "1" : "1, 0")
        + " FROM "
        + target
        + " FINAL WHERE "
        + (isTime ? "reinterpretAsInt64(" + stored + ")" : stored)
        + " <= "
        + bound;
  }
}
