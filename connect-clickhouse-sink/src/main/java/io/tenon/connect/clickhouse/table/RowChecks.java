package io.tenon.connect.clickhouse.table;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import java.util.List;
import java.util.stream.Stream;

/**
 * Expressions that throw on a row that a table would refuse, and are otherwise 0. They refer to
 * columns by name, so they need the aliases of an {@code InsertRequest}.
 */
public final class RowChecks {
  private RowChecks() {}

  /** Checks of a table's own constraints, and of its columns' expressions. */
  public static List<String> of(TableMetadata table) {
    return Stream.concat(constraints(table, "1"), expressions(table.columns())).toList();
  }

  /**
   * Checks of the table's constraints on the rows that meet the condition. A constraint whose value
   * is null is violated.
   */
  static Stream<String> constraints(TableMetadata table, String condition) {
    return table.constraints().entrySet().stream()
        .map(
            constraint ->
                "throwIf(%s AND NOT ifNull(%s, 0), %s)"
                    .formatted(
                        condition,
                        constraint.getValue(),
                        ClickHouseSyntax.literal(
                            "constraint %s of %s is violated"
                                .formatted(constraint.getKey(), table.name()))));
  }

  /** Makes the server compute the columns whose expressions can fail, if there are any. */
  static Stream<String> expressions(List<TableMetadata.Field> fields) {
    String computed =
        fields.stream()
            .filter(field -> field.kind().matches("DEFAULT|MATERIALIZED"))
            .filter(field -> !ClickHouseSyntax.names(field.expression()).isEmpty())
            .map(field -> ClickHouseSyntax.name(field.name()))
            .collect(joining(", "));
    return computed.isEmpty()
        ? Stream.of()
        : Stream.of("throwIf(empty(toString(tuple(" + computed + "))))");
  }
}
